"""Embedded mode's rate, lone order and idle cost: python -m benchmarks.embedded."""

import statistics
import tempfile

from benchmarks.arena import Arena, Layout, mixed_order, prepare
from tests.support.live import LiveShop

with tempfile.TemporaryDirectory() as directory, LiveShop(directory) as shop:
    shop.use_key(prepare(shop))
    shop.launch("web")
    shop.wait_until_working()
    arena = Arena(shop, None, Layout(1, 0))
    arena.rate(mixed_order, 200)
    rates = [arena.rate(mixed_order, 2000) for _ in range(3)]
    print(f"Settled orders a second: {statistics.median(rates):.0f}")
    print(f"Lone order, median ms: {arena.lone_order_ms():.0f}")
    print(f"Idle, % of a core: {arena.idle_percent()}; MB: {arena.memory()}")
    arena.audit()
