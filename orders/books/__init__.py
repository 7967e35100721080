"""The books: every movement of money on the day that it happened, by tax rate."""

from orders.books.rows import Entry, entries

__all__ = ["Entry", "entries"]
