"""Events and their subscribers, as values."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import Any
from uuid import UUID

from django.conf import settings
from django.utils.module_loading import import_string

from shop import plugins
from shop.events.types import TYPES

MAX_NAME_LENGTH = 64


@dataclass(frozen=True, slots=True)
class Event:
    id: UUID
    type: str
    order_id: UUID
    data: Mapping[str, Any]
    occurred_at: datetime
    traceparent: str


@dataclass(frozen=True, slots=True)
class Undelivered:
    error: str
    outage: bool = False  # the event is not to blame, so the attempt does not count
    final: bool = False  # no retry can succeed
    retry_after_seconds: float = 0


@dataclass(frozen=True, kw_only=True)
class Subscriber:
    """Takes events at least once, in batches, in any order."""

    # Stored with each delivery, so it must not change. A name like "kind:id" says that the
    # subscriber comes and goes while the shop runs: once it has gone, its deliveries are dropped.
    name: str
    types: Collection[str] | None  # None for every type
    # Returns the events that it could not take, by id. Raising is as good, but slower.
    handle: Callable[[Sequence[Event]], Mapping[UUID, Undelivered] | None]
    retry_seconds: Sequence[float] = (1, 5, 30, 300)
    batch_size: int = 500
    lease_seconds: float = 15  # longer than `handle` takes over a full batch
    discardable: bool = False  # whether an operator may give up on a dead letter

    def wants(self, event_type: str) -> bool:
        return self.types is None or event_type in self.types


def all_subscribers() -> dict[str, Subscriber]:
    return {subscriber.name: subscriber for subscriber in _subscribers()}


def essential_subscribers() -> list[str]:
    """Those that keep two contexts in agreement, so that their events can only be replayed."""
    return [subscriber.name for subscriber in _subscribers() if not subscriber.discardable]


def subscriber_named(name: str) -> Subscriber | None:
    """Asks no further than it must, since a source may read its subscribers from a database."""
    return next((subscriber for subscriber in _subscribers() if subscriber.name == name), None)


@cache
def plugins_subscribers() -> list[Subscriber]:
    """Each is stored under its plugin's name, so that it can meet no other of the same."""
    found: dict[str, Subscriber] = {}
    for plugin, subscriber in plugins.listed("SUBSCRIBERS", Subscriber):
        name = f"{plugin}.{subscriber.name}"
        if name in found or ":" in name or len(name) > MAX_NAME_LENGTH:
            rule = f"a name of its own, with no colon, of up to {MAX_NAME_LENGTH} characters"
            raise plugins.BadPlugin(plugin, f"The subscriber {name} needs {rule}.")
        if unknown := set(subscriber.types or ()).difference(TYPES):
            raise plugins.BadPlugin(plugin, f"There is no event of the type {min(unknown)!r}.")
        types = TYPES if subscriber.types is None else subscriber.types
        found[name] = replace(subscriber, name=name, types=types, discardable=True)
    return list(found.values())


def _subscribers() -> Iterator[Subscriber]:
    for source in settings.SHOP_SUBSCRIBERS:
        yield from import_string(source)()
