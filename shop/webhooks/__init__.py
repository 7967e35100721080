"""Outgoing webhooks: CloudEvents, signed as Standard Webhooks. Each endpoint is a subscriber."""

from shop.webhooks.endpoints import subscribers

__all__ = ["subscribers"]
