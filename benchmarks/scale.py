"""One shop under a long load: idle cost, a backlog, and memory. python -m benchmarks.scale"""

import argparse
import time

from benchmarks.run import Layout, Servers, add_python_option, mixed_order


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=20_000, help="of the backlog, and of the rest")
    add_python_option(parser)
    size = parser.parse_args().size
    with Servers() as servers, servers.run("Shop", Layout(1, 1)) as run:
        run.rate(mixed_order, 500)
        print("Idle, % of a core:", run.idle_percent())
        print(f"{size} orders: {run.rate(mixed_order, size):.0f}/s; MB: {run.memory()}")

        run.stop_workers()
        run.send(mixed_order, size)
        began = time.time()
        run.start_workers()
        print(f"Backlog of {size}: {size / (run.drain() - began):.0f}/s; MB: {run.memory()}")
        run.shop.command("audit")


main()
