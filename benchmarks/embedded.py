"""Embedded mode's rate, lone order and idle cost: python -m benchmarks.embedded."""

import statistics
import tempfile

from benchmarks.run import BenchmarkRun, Layout, mixed_order, prepare
from tests.support.live import LiveShop

with tempfile.TemporaryDirectory() as directory, LiveShop(directory) as shop:
    shop.use_key(prepare(shop))
    shop.launch("web")
    shop.wait_until_working()
    run = BenchmarkRun(shop, None, Layout(1, 0))
    run.rate(mixed_order, 200)
    rates = [run.rate(mixed_order, 2000) for _ in range(3)]
    print(f"Settled orders a second: {statistics.median(rates):.0f}")
    print(f"Lone order, median ms: {run.lone_order_ms():.0f}")
    print(f"Idle, % of a core: {run.idle_percent()}; MB: {run.memory()}")
    run.audit()
