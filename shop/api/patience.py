"""Requests that wait for one locked row must not take all of a small pool's connections."""

from collections.abc import Callable
from functools import partial, wraps
from typing import ParamSpec, TypeVar

from django.db import OperationalError

from shop.db import locks

P = ParamSpec("P")
T = TypeVar("T")

IN_LINE_MS = 100  # enough for a row that is only busy, whose writers then keep their order


def patient(write: Callable[P, T]) -> Callable[P, T]:
    """It is run again while its row is locked, so it must be one transaction, or safe to repeat."""

    @wraps(write)
    def trying(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            with locks.waiting_at_most(IN_LINE_MS):
                return write(*args, **kwargs)
        except OperationalError as error:
            if not locks.timed_out(error):
                raise
        return locks.keep_trying(partial(write, *args, **kwargs))

    return trying
