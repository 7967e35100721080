"""Keeps one bad item from failing the batch that it travels in."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar
from uuid import UUID

from shop.db.connections import OUTAGES
from shop.errors import describe

logger = logging.getLogger(__name__)

Item = TypeVar("Item")
Result = TypeVar("Result")


def isolating(
    work: Callable[[Sequence[Item]], Mapping[UUID, Result]],
    items: Sequence[Item],
    *,
    key: Callable[[Item], UUID],
    failure: Callable[[Exception], Result],
) -> dict[UUID, Result]:
    """Run idempotent `work`. If it raises, halve the batch until the items to blame stand alone."""
    try:
        return dict(work(items))
    except OUTAGES as error:
        logger.warning("A batch of %d met an outage: %s", len(items), describe(error))
        return {key(item): failure(error) for item in items}
    except Exception as error:
        if len(items) == 1:
            logger.exception("%s failed by itself", key(items[0]))
            return {key(items[0]): failure(error)}
    middle = len(items) // 2
    first = isolating(work, items[:middle], key=key, failure=failure)
    return first | isolating(work, items[middle:], key=key, failure=failure)
