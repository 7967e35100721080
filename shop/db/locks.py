"""A row that stays locked is one item's trouble. Work that many share must not wait for it."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, wraps

from django.db import OperationalError
from psycopg.errors import LockNotAvailable

from shop.db.connections import release_connections

LOCK_TIMEOUT_SECONDS = 5  # for a transaction that nobody else depends on
BRIEFLY_MS = 400  # longer than a healthy transaction holds its locks
IN_LINE_MS = 100  # enough for a row that is only busy, whose writers then keep their order
BARELY_MS = 1
PAUSE_SECONDS = 0.1

# PostgreSQL's backend reads this as it begins a transaction. SQLite has no row locks.
timeout_ms: ContextVar[int | None] = ContextVar("lock timeout", default=None)


@contextmanager
def waiting_at_most(milliseconds: int) -> Iterator[None]:
    """For each transaction that begins inside this block."""
    token = timeout_ms.set(milliseconds)
    try:
        yield
    finally:
        timeout_ms.reset(token)


def timed_out(error: BaseException) -> bool:
    return isinstance(error, OperationalError) and isinstance(error.__cause__, LockNotAvailable)


def without_stalling[T](
    transact: Callable[[], T], *, otherwise: Callable[[], T], milliseconds: int = BRIEFLY_MS
) -> T:
    """`otherwise` takes over if `transact` finds a row locked for longer than this."""
    try:
        with waiting_at_most(milliseconds):
            return transact()
    except OperationalError as error:
        if not timed_out(error):
            raise
    return otherwise()


def patient[**P, T](write: Callable[P, T]) -> Callable[P, T]:
    """Requests that wait for one locked row must not take all of a small pool's connections.

    `write` is run again while its row is locked, so it must be one transaction, or safe to repeat.
    """

    @wraps(write)
    def trying(*args: P.args, **kwargs: P.kwargs) -> T:
        once = partial(write, *args, **kwargs)
        return without_stalling(once, otherwise=lambda: keep_trying(once), milliseconds=IN_LINE_MS)

    return trying


def keep_trying[T](transact: Callable[[], T]) -> T:
    """Waits as long for a lock as any transaction would, but holds no connection meanwhile."""
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    while True:
        try:
            with waiting_at_most(BARELY_MS):
                return transact()
        except OperationalError as error:
            if not timed_out(error) or time.monotonic() > deadline:
                raise
        release_connections()
        time.sleep(PAUSE_SECONDS)
