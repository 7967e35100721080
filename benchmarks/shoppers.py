"""People, not programs: buying through the pages, and lingering at the gateway.

python -m benchmarks.shoppers
"""

import argparse
import statistics
import time
from collections import defaultdict

from benchmarks import report, visitors
from benchmarks.run import PRODUCTS, BenchmarkRun, Layout, Servers, add_python_option, mixed_order
from tests.support.servers import eventually

PAGES, SECONDS = "Purchases a second through the pages", "Median seconds for a purchase"
ALONE, BESIDE = "Orders a second, nobody waiting", "Orders a second, beside waiting buyers"
SHARE = "The second as a percentage of the first"


def through_pages(run: BenchmarkRun, count: int) -> tuple[float, float]:
    began = time.time()
    taken = visitors.buy(run.shop.port, PRODUCTS, count, clients=run.layout.clients)
    return count / (run.drain() - began), statistics.median(taken)


def leave_waiting(run: BenchmarkRun, buyers: int) -> None:
    """They all arrive at once, which is the worst case: a new payment is polled the most."""
    run.send(lambda: mixed_order() | {"payment_method": ""}, buyers)
    waiting = "SELECT count(*) FROM orders_order WHERE awaiting = 'buyer'"
    eventually(lambda: run.sql("orders", waiting) == [(buyers,)], what="the buyers to wait")
    run.lingering = buyers
    run.drain()


def mean_rate(run: BenchmarkRun, orders: int, *, times: int) -> float:
    return statistics.harmonic_mean([run.rate(mixed_order, orders) for _ in range(times)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--purchases", type=int, default=200, help="through the pages, a round")
    parser.add_argument("--waiting", type=int, default=5000, help="buyers at the gateway, or 0")
    parser.add_argument("--orders", type=int, default=3500, help="in each run beside them")
    add_python_option(parser)
    options = parser.parse_args()
    results: dict[str, list[float]] = defaultdict(list)
    with Servers() as servers:
        with servers.run("Shop", Layout(1, 1)) as run:
            through_pages(run, options.purchases // 4)
            for _ in range(options.rounds):
                rate, seconds = through_pages(run, options.purchases)
                results[PAGES].append(rate)
                results[SECONDS].append(seconds)
            print("MB after the pages:", run.memory(), flush=True)
            run.audit()
        for _ in range(options.rounds if options.waiting else 0):
            with servers.run("Shop", Layout(1, 1)) as run:
                run.rate(mixed_order, options.orders // 5)
                results[ALONE].append(alone := mean_rate(run, options.orders, times=2))
                leave_waiting(run, options.waiting)
                # Long enough to take in everyone's first poll.
                results[BESIDE].append(beside := mean_rate(run, options.orders, times=4))
                results[SHARE].append(100 * beside / alone)
    report.show(results)


main()
