"""Importing the checkout registers the engine's tasks."""

from orders.checkout import engine

__all__ = ["engine"]
