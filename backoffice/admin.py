"""Modules that register admin pages when they are imported."""

from backoffice.console import admin as console
from backoffice.imports import admin as imports

__all__ = ["console", "imports"]
