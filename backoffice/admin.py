"""Modules that register admin pages when they are imported."""

from backoffice.console import admin as console
from backoffice.console import flows
from backoffice.imports import admin as imports
from shop.admin import alerts, api_keys, deliveries, webhooks

__all__ = ["alerts", "api_keys", "console", "deliveries", "imports", "webhooks"]

flows.register_the_rest()
