"""People, not programs: buying through the pages, and lingering at the gateway.

python -m benchmarks.shoppers
"""

import argparse
import statistics
import time

from benchmarks import report, visitors
from benchmarks.run import PRODUCTS, BenchmarkRun, Layout, Servers, mixed_order

PAGES, SECONDS = "Purchases a second through the pages", "Median seconds for a purchase"
ALONE, BESIDE = "Orders a second, nobody waiting", "Orders a second, beside waiting buyers"


def through_pages(run: BenchmarkRun, count: int) -> tuple[float, float]:
    began = time.time()
    taken = visitors.buy(run.shop.port, PRODUCTS, count, clients=run.layout.clients)
    return count / (run.drain() - began), statistics.median(taken)


def sustained(run: BenchmarkRun, seconds: float) -> float:
    count = round(run.rate(mixed_order, 1000) * seconds)
    return run.rate(mixed_order, count)


def leave_waiting(run: BenchmarkRun, buyers: int) -> None:
    """They all arrive at once, which is the worst case: a new payment is polled the most."""
    run.send(lambda: mixed_order() | {"payment_method": ""}, buyers)
    run.drain()
    query = "SELECT count(*) FROM orders_order WHERE awaiting = 'buyer'"
    assert run.sql("orders", query) == [(buyers,)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--purchases", type=int, default=300, help="through the pages, a round")
    parser.add_argument("--waiting", type=int, default=5000, help="buyers at the gateway")
    parser.add_argument("--seconds", type=float, default=10, help="for each rate beside them")
    options = parser.parse_args()
    results: dict[str, list[float]] = {name: [] for name in (PAGES, SECONDS, ALONE, BESIDE)}
    with Servers() as servers:
        with servers.run("Shop", Layout(1, 1)) as run:
            through_pages(run, options.purchases // 5)
            for _ in range(options.rounds):
                rate, seconds = through_pages(run, options.purchases)
                results[PAGES].append(rate)
                results[SECONDS].append(seconds)
            run.audit()
        report.show(results)


if __name__ == "__main__":
    main()
