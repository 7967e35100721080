from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from storefront.outages import breaker
from tests.support.shoppers import Shopper


@pytest.fixture
def shopper(world, monkeypatch):
    """Makes browsers without JavaScript. While a page waits for the saga, the world runs."""
    waited = SimpleNamespace(seconds=0)

    def wait(seconds):
        waited.seconds += seconds
        world.run()

    monkeypatch.setattr("orders.waiting.time", SimpleNamespace(monotonic=lambda: waited.seconds))
    monkeypatch.setattr("orders.waiting.hints", Mock(**{"listen.return_value.wait": wait}))
    breaker.cache_clear()
    return Shopper


@pytest.fixture
def buyer(shopper):
    return shopper()
