"""Payments and refunds, and the gateways that move the money."""
