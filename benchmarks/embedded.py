"""Embedded mode's rate, lone order and idle cost: python -m benchmarks.embedded"""

import argparse
import tempfile

from benchmarks import report
from benchmarks.run import BenchmarkRun, Layout, add_python_option, mixed_order, prepare
from tests.support.live import LiveShop

parser = argparse.ArgumentParser(description=__doc__)
add_python_option(parser)
parser.parse_args()

with tempfile.TemporaryDirectory() as directory, LiveShop(directory) as shop:
    shop.use_key(prepare(shop))
    shop.launch("web")
    shop.wait_until_working()
    run = BenchmarkRun(shop, None, Layout(1, 0))
    run.rate(mixed_order, 200)
    report.show({"Settled orders a second": [run.rate(mixed_order, 1500) for _ in range(5)]})
    print(f"Lone order, median ms: {run.lone_order_ms():.0f}")
    print(f"Idle, % of a core: {run.idle_percent()}; MB: {run.memory()}")
    run.audit()
