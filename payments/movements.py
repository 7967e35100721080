"""Every movement of money, with the moment that it was booked. None is ever changed."""

import heapq
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from payments.models import Movement, Payment
from shop.db import bulk

PAGE = 2000
CHARGE = "charge"


@dataclass(frozen=True, slots=True)
class Moved:
    at: datetime
    id: int  # rises with each movement of a payment, and is 0 for its charge
    order_id: UUID
    kind: str  # charge, refund or chargeback
    amount: int  # negative if it went to the buyer
    currency: str
    reference: str


COLUMNS = ("at", "id", "payment_id", "kind", "amount", "payment__currency", "reference")


def movements(first: datetime, last: datetime) -> Iterator[Moved]:
    """Those from and up to these moments, in order, and in constant memory."""
    charged = Payment.objects.filter(charged_at__lte=last)
    rows = _by_time(charged, first, "charged_at", "order_id", "amount", "currency", "reference")
    charges = (Moved(at, 0, id, CHARGE, *rest) for at, id, *rest in rows)
    later = _by_time(Movement.objects.filter(at__lte=last), first, *COLUMNS)
    return heapq.merge(charges, (Moved(*row) for row in later), key=attrgetter("at"))


def movements_after_charge(order_ids: Collection[UUID]) -> list[Moved]:
    """In the order that they were booked."""
    rows = bulk.having(Movement, "payment_id", order_ids)
    return [Moved(*row) for row in rows.order_by("id").values_list(*COLUMNS)]


def _by_time(
    rows: QuerySet[Any], first: datetime, time: str, key: str, *more: str
) -> Iterator[Any]:
    """A page at a time, with no cursor held between pages."""
    ordered = rows.order_by(time, key).values_list(time, key, *more)
    rest = ordered.filter(**{f"{time}__gte": first})
    while page := list(rest[:PAGE]):
        yield from page
        at, id = page[-1][:2]
        rest = ordered.filter(**{f"{time}__gte": at}).exclude(**{time: at, f"{key}__lte": id})
