"""Modules that register admin pages when they are imported."""

from orders.console import admin as console
from orders.imports import admin as imports

__all__ = ["console", "imports"]
