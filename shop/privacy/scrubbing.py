"""Rewrites the rows that hold something of a buyer's. Doing it again changes nothing."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from more_itertools import chunked

from shop.db import bulk
from shop.events.outbox import EventFields
from shop.privacy.buyer import Buyer, blank

BATCH_SIZE = 200


def scrub(rows: QuerySet[Any], **cleaners: Callable[[Any], Any]) -> None:
    """Passes each named field through its cleaner.

    The rows are read once, with no lock. Only those that would change are locked, a few at a time.
    """
    stale = [
        pk
        for pk, *values in bulk.scan(rows, "pk", *cleaners)
        if values != [clean(value) for clean, value in zip(cleaners.values(), values, strict=True)]
    ]
    table = rows.model._base_manager
    for keys in chunked(stale, BATCH_SIZE):
        batch = table.filter(pk__in=keys).order_by("pk")
        with transaction.atomic(using=rows.db):
            locked = list(batch.select_for_update(no_key=True))
            for row in locked:
                for name, clean in cleaners.items():
                    setattr(row, name, clean(getattr(row, name)))
            table.bulk_update(locked, list(cleaners))


def scrub_events(model: type[EventFields], buyer: Buyer, **more: Callable[[Any], Any]) -> None:
    """Events keep their shape, since some have yet to be delivered."""
    if buyer.order_ids:
        theirs = model._default_manager.filter(order_id__in=buyer.order_ids)
        scrub(theirs, data=partial(_event_data, buyer), **more)


def _event_data(buyer: Buyer, value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _event_data(buyer, each, name) for name, each in value.items()}
    match key, value:
        case "customer", str():
            return buyer.alias(value)
        case "message" | "reason" | "note", str():
            return blank(value)
        case "reference" | "actor", str():
            return buyer.redact(value)
    return value
