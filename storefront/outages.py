"""What a page can do without, it does not wait for."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from time import time
from typing import TypeVar

from shop.db.connections import OUTAGES
from shop.errors import describe

logger = logging.getLogger(__name__)

T = TypeVar("T")

REST_SECONDS = 20


@dataclass
class Breaker:
    """Finding a database away takes seconds, so a process that has found it so stops asking."""

    alias: str
    resting_until: float = 0

    def read(self, query: Callable[[], T]) -> T:
        """Raises Away, at once if the last try failed a short while ago."""
        if self.resting_until:
            if time() < self.resting_until:
                raise Away
            self.resting_until = time() + REST_SECONDS  # the others go on without, while we try
        try:
            answer = query()
        except OUTAGES as error:
            logger.warning("Pages go on without %s: %s", self.alias, describe(error))
            self.resting_until = time() + REST_SECONDS
            raise Away from error
        self.resting_until = 0
        return answer


class Away(Exception):
    """The database is down, or was a moment ago."""


BREAKERS = {alias: Breaker(alias) for alias in ("inventory", "payments", "orders")}
