"""The console is needed most when something is down, so its pages show what they can."""

from collections.abc import Callable
from dataclasses import dataclass

from shop.db.connections import OUTAGES
from shop.errors import describe


@dataclass(frozen=True, slots=True)
class Reading[T]:
    value: T | None = None
    outage: str = ""


def read[T](source: Callable[[], T]) -> Reading[T]:
    try:
        return Reading(source())
    except OUTAGES as error:
        return Reading(outage=describe(error))
