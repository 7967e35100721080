"""The gateways that come with Shop."""

from payments.gateway import Gateway
from payments.sandbox.gateway import SandboxGateway


def stripe_gateway() -> Gateway:
    """A process loads Stripe's SDK only when it first needs it."""
    from payments.stripe.gateway import StripeGateway

    return StripeGateway()


GATEWAYS = {"sandbox": SandboxGateway, "stripe": stripe_gateway}
