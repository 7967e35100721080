"""Modules that register admin pages when they are imported."""

from catalog.admin import groups, images, products, rates

__all__ = ["groups", "images", "products", "rates"]
