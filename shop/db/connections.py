"""Sharing few connections among many threads, and telling an outage from a bug."""

from django.db import InterfaceError, OperationalError, connections

# The database is away or busy: nothing is wrong with the work, and trying again may succeed.
OUTAGES = (OperationalError, InterfaceError)


def release_connections() -> None:
    """Hand this thread's connections back to their pools. Call it before any long wait."""
    for connection in connections.all(initialized_only=True):
        if not connection.in_atomic_block:
            connection.close_if_unusable_or_obsolete()
