from types import SimpleNamespace

import pytest

from storefront.outages import breaker
from tests.support.shoppers import Shopper


@pytest.fixture
def shopper(world, monkeypatch):
    """Makes browsers without JavaScript. While a page waits for the saga, the world runs."""
    waited = SimpleNamespace(seconds=0)

    def sleep(seconds):
        waited.seconds += seconds
        world.run()

    clock = SimpleNamespace(monotonic=lambda: waited.seconds, sleep=sleep)
    monkeypatch.setattr("orders.waiting.time", clock)
    breaker.cache_clear()
    return Shopper


@pytest.fixture
def buyer(shopper):
    return shopper()
