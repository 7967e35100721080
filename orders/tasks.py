"""Modules that register tasks when they are imported."""

from orders.audit import schedule

__all__ = ["schedule"]
