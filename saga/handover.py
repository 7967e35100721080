"""Rows that a transition has just committed, kept so that the next step need not read them again.

A request that arrives in so short a time is seen as if it had come during that step.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from uuid import UUID

from saga.models import Saga
from shop.db import clock

FRESH_FOR = timedelta(milliseconds=100)


class Handover[S: Saga]:
    def __init__(self) -> None:
        self._left: dict[UUID, tuple[datetime, Sequence[S]]] = {}

    def leave(self, token: UUID, sagas: Sequence[S], *, as_of: datetime) -> None:
        for other, (then, _) in self._left.copy().items():
            if not _is_fresh(then):  # another worker took its next step
                self._left.pop(other, None)
        self._left[token] = as_of, sagas

    def take(self, token: UUID) -> Sequence[S] | None:
        then, sagas = self._left.pop(token, (None, None))
        return sagas if then and _is_fresh(then) else None


def _is_fresh(then: datetime) -> bool:
    return abs(clock.now() - then) < FRESH_FOR
