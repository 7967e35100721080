"""Modules that register tasks when they are imported."""

from backoffice.imports import tasks

__all__ = ["tasks"]
