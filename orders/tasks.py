"""Modules that register tasks when they are imported."""

from orders import checkout
from orders.audit import schedule
from orders.imports import tasks

__all__ = ["checkout", "schedule", "tasks"]
