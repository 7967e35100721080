"""No engine and no recovery: the steps run inside the request.

No engine that takes one order at a time can beat it on these steps.
"""

from benchmarks.peers import steps


def start(order: steps.Message) -> None:
    steps.checkout(order, steps.perform, steps.settle)
