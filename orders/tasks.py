"""Modules that register tasks when they are imported."""

from orders import feed
from orders.audit import schedule
from orders.search import index

__all__ = ["feed", "index", "schedule"]
