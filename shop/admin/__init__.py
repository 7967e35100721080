"""What every context's admin pages are built from, and the pages of the `default` database."""

from shop.admin import alerts, api_keys, deliveries, webhooks

__all__ = ["alerts", "api_keys", "deliveries", "webhooks"]
