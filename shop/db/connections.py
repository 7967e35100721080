"""Sharing few connections among many threads, and telling an outage from a bug."""

import threading

from django.db import InterfaceError, OperationalError
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver

# The database is away or busy: nothing is wrong with the work, and trying again may succeed.
OUTAGES = (OperationalError, InterfaceError)


class _Opened(threading.local):
    """Asking Django for a thread's connections costs more than most of them are used for."""

    def __init__(self) -> None:
        self.connections: set[BaseDatabaseWrapper] = set()


_opened = _Opened()


@receiver(connection_created)
def _note(connection: BaseDatabaseWrapper, **kwargs: object) -> None:
    _opened.connections.add(connection)


def held() -> set[BaseDatabaseWrapper]:
    """The connections that this thread has open."""
    _opened.connections = {each for each in _opened.connections if each.connection is not None}
    return _opened.connections


def release_connections() -> None:
    """Hand this thread's connections back to their pools. Call it before any long wait."""
    for connection in held():
        if not connection.in_atomic_block:
            connection.close_if_unusable_or_obsolete()
