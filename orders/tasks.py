"""Modules that register tasks when they are imported."""

from orders import checkout
from orders.audit import schedule

__all__ = ["checkout", "schedule"]
