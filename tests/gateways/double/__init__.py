"""A stateful stand-in for Stripe's HTTP API on loopback, which the real SDK talks to."""

from tests.gateways.double.server import Double

__all__ = ["Double"]
