import pytest
import stripe

from tests.gateways.support import on_stripe


@pytest.fixture
def double(world, monkeypatch):
    """The world, taking its payments at a double of Stripe."""
    monkeypatch.setattr("payments.stripe.gateway.sleep", world.clock.shift)
    with on_stripe() as double:
        send = stripe.RequestsClient.request

        def send_only_to_the_double(client, method, url, *args, **kwargs):
            if not url.startswith(f"{double.url}/"):
                pytest.fail(f"{url} is not the double's address.")
            return send(client, method, url, *args, **kwargs)

        monkeypatch.setattr(stripe.RequestsClient, "request", send_only_to_the_double)
        yield double
