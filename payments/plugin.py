"""The gateways that come with Shop."""

from payments.sandbox.gateway import SandboxGateway
from payments.stripe.gateway import StripeGateway

GATEWAYS = {"sandbox": SandboxGateway, "stripe": StripeGateway}
