import pytest

from tests.gateways.support import on_stripe


@pytest.fixture
def double(world, monkeypatch):
    """The world, taking its payments at a double of Stripe."""
    monkeypatch.setattr("payments.stripe.gateway.sleep", world.clock.shift)
    with on_stripe() as double:
        yield double
