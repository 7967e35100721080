"""Keeps one bad item from failing the batch that it travels in."""

import logging
from collections.abc import Callable, Mapping, Sequence
from uuid import UUID

from shop.db import locks
from shop.db.connections import OUTAGES
from shop.errors import describe

logger = logging.getLogger(__name__)


def isolating[Item, Result](
    work: Callable[[Sequence[Item]], Mapping[UUID, Result]],
    items: Sequence[Item],
    *,
    key: Callable[[Item], UUID],
    failure: Callable[[Exception], Result],
) -> dict[UUID, Result]:
    """Run idempotent `work`. If it raises, or a lock stays held, halve the batch until the items
    to blame stand alone."""

    def attempt(some: Sequence[Item], lock_timeout_ms: int) -> dict[UUID, Result]:
        try:
            with locks.waiting_at_most(lock_timeout_ms):
                return dict(work(some))
        except Exception as error:
            if locks.timed_out(error):
                lock_timeout_ms = locks.BARELY_MS  # that lock has been waited for once
            elif isinstance(error, OUTAGES):
                logger.warning("A batch of %d met an outage: %s", len(some), describe(error))
                return {key(item): failure(error) for item in some}
            elif len(some) == 1:
                logger.exception("%s failed by itself", key(some[0]))
            if len(some) == 1:
                return {key(some[0]): failure(error)}
        middle = len(some) // 2
        return attempt(some[:middle], lock_timeout_ms) | attempt(some[middle:], lock_timeout_ms)

    return attempt(items, locks.BRIEFLY_MS)
