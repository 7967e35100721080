"""Modules that register admin pages when they are imported."""

from backoffice import branding, pages
from backoffice.books import admin as books
from backoffice.console import admin as console
from backoffice.console import erasures, flows
from shop.admin import alerts, api_keys, deliveries, webhooks

__all__ = [
    "alerts",
    "api_keys",
    "books",
    "branding",
    "console",
    "deliveries",
    "erasures",
    "pages",
    "webhooks",
]

flows.register_the_rest()
