"""What a page can do without, it does not wait for."""

import logging
from collections.abc import Callable
from functools import cache

from saga.breaker import Breaker
from shop.db.connections import OUTAGES
from shop.errors import describe

logger = logging.getLogger(__name__)


REST_SECONDS = 20


class Away(Exception):
    """The database is down, or was a moment ago."""


@cache
def breaker(alias: str) -> Breaker:
    """Finding a database away takes seconds, so a process that has found it so stops asking."""
    return Breaker(raises=Away, failures_to_open=1, probe_seconds=REST_SECONDS)


def read[T](alias: str, query: Callable[[], T]) -> T:
    """Raises Away, at once if the last try failed a short while ago."""
    breaker(alias).admit()
    try:
        answer = query()
    except OUTAGES as error:
        logger.warning("Pages go on without %s: %s", alias, describe(error))
        breaker(alias).failed(describe(error))
        raise Away from error
    breaker(alias).answered()
    return answer
