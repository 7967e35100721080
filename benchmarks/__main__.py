"""Shop beside its peers: python -m benchmarks"""

import argparse
import shutil
import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from uuid import uuid4

from benchmarks import load, report
from benchmarks.peers.servers import SERVERS
from benchmarks.report import CEILING, FLASH, LONE, MIXED, P99, SLOW
from benchmarks.run import PEERS, BenchmarkRun, Layout, Servers, mixed_order

SLOW_GATEWAY = {"SHOP_SANDBOX_LATENCY_MS": "200"}

# The best that --tune found on two cores: with a quick gateway, and with a slow one.
LAYOUTS = {
    "Shop": (Layout(1, 1), Layout(1, 1)),
    "DBOS": (Layout(2, 1, 2), Layout(2, 1, 64)),
    "Celery chain": (Layout(1, 3, 2), Layout(1, 2, 64)),
    "Restate": (Layout(1, 1, 8), Layout(2, 1, 64)),
    "No engine": (Layout(2, 1), Layout(2, 1, clients=64)),
    "Temporal": (Layout(1, 2, 4), Layout(1, 1, 48)),
}


def sized(run: BenchmarkRun, seconds: float) -> int:
    """Warm up, and return how many orders will take about this long."""
    count = 80
    while count / (rate := run.rate(mixed_order, count)) < 2:
        count *= 3
    return round(rate * seconds)


def flash_sale(run: BenchmarkRun, count: int) -> float:
    """One product, which sells out about halfway through."""
    sku = f"SALE-{uuid4().hex[:8]}"
    run.shop.add_product(sku, price="49.00", stock=count)  # an order takes two on average
    return run.rate(lambda: load.order([sku]), count)


def p99_ms(run: BenchmarkRun, per_second: float, seconds: float) -> float:
    sent = run.send(mixed_order, round(per_second * seconds), per_second=per_second)
    run.drain()
    query = "SELECT idempotency_key, extract(epoch FROM settled_at) FROM orders_order"
    settled = dict(run.sql("orders", query))
    waits = [float(settled[each.key]) - each.at for each in sent]
    return 1000 * statistics.quantiles(waits, n=100)[98]


def ceiling(run: BenchmarkRun, count: int) -> float:
    run.stop_workers()
    sent = run.send(mixed_order, count)
    return count / (max(each.at + each.seconds for each in sent) - min(each.at for each in sent))


def one_round(servers: Servers, name: str, seconds: float) -> Iterator[tuple[str, float]]:
    quick, slow = LAYOUTS[name]
    with servers.run(name, quick) as run:
        count = sized(run, seconds)
        before = run.cpu()
        yield MIXED, (rate := run.rate(mixed_order, count))
        for role, cpu in (run.cpu() - before).items():
            yield f"CPU ms an order: {role}", 1000 * cpu / count
        yield FLASH, flash_sale(run, count)
        yield LONE, run.lone_order_ms()
        if name == "Shop":
            yield P99, p99_ms(run, rate / 2, seconds)
        run.drain()
        run.audit()
        if name == "Shop":
            yield CEILING, ceiling(run, count // 2)
    with servers.run(name, slow, **SLOW_GATEWAY) as run:
        run.rate(mixed_order, count // 10)
        yield SLOW, run.rate(mixed_order, count)
        run.audit()
    for calls in ("25", "8") if name == "Shop" else ():
        with servers.run(name, quick, SHOP_GATEWAY_CONCURRENCY=calls) as run:
            run.rate(mixed_order, count // 10)
            yield f"{MIXED}, {calls} gateway calls at once", run.rate(mixed_order, count)


def tune(servers: Servers, name: str, seconds: float) -> None:
    """Try each layout that differs from the chosen one in one number, halved or doubled."""
    for chosen, environment in zip(LAYOUTS[name], ({}, SLOW_GATEWAY), strict=True):
        layouts = [chosen]
        for knob, factor in product(("web", "workers", "threads"), (0.5, 2)):
            value = int(getattr(chosen, knob) * factor)
            if value and (knob == "threads" or value <= 4) and (name, knob) != ("DBOS", "workers"):
                layouts.append(replace(chosen, **{knob: value}))
        for layout in layouts:
            with servers.run(name, layout, **environment) as run:
                rate = run.rate(mixed_order, sized(run, seconds))
            print(name, SLOW if environment else MIXED, layout, f"{rate:.0f}/s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=8, help="about how long each run takes")
    parser.add_argument("--only", nargs="+", choices=LAYOUTS, default=["Shop", *PEERS])
    parser.add_argument("--tune", action="store_true", help="compare layouts instead")
    parser.add_argument("--chart", help="also draw the results in this SVG file")
    options = parser.parse_args()
    for name, server in SERVERS.items():
        if name in options.only and not shutil.which(server.program):
            print(f"LEFT OUT: {name}, because its `{server.program}` command is not installed.")
            options.only.remove(name)
    results: report.Results = defaultdict(lambda: defaultdict(list))
    with Servers() as servers:
        if options.tune:
            for name in options.only:
                tune(servers, name, options.seconds)
            return
        for number, name in product(range(options.rounds), options.only):
            for measure, value in one_round(servers, name, options.seconds):
                results[measure][name].append(value)
                print(f"round {number + 1}, {name}, {measure}: {value:.1f}", flush=True)
    print(report.table(results))
    if options.chart:
        report.chart(results, options.chart)


main()
