"""Everything that the contexts hold for one order, side by side."""

import heapq
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby, repeat
from typing import Any
from uuid import UUID

from inventory import contract as inventory
from orders.models import Order
from payments import contract as payments
from promotions import contract as promotions
from shipping import contract as shipping
from shop.db import bulk


@dataclass(frozen=True, slots=True)
class Summary:
    order_id: UUID
    status: str
    due_at: datetime | None  # None when no saga is running for it
    settled_at: datetime | None
    needs_attention: bool
    items: list[dict[str, Any]]
    total: int
    currency: str
    coupon: str
    points: int
    delivery_status: str
    address: dict[str, str]
    parcels: list[dict[str, Any]] | None
    return_count: int
    erased_at: datetime | None


@dataclass(frozen=True, slots=True)
class OrderSnapshot:
    order_id: UUID
    order: Summary | None = None
    stock: inventory.Holding | None = None
    benefits: promotions.Holding | None = None
    payment: payments.Holding | None = None
    shipment: shipping.Holding | None = None


def _summaries(ids: Collection[UUID] | None) -> Iterator[Summary]:
    orders = Order.objects.all() if ids is None else Order.objects.filter(id__in=ids)
    return (Summary(*row) for row in bulk.scan(orders, "id", *Summary.__match_args__[1:]))


# Each yields by order id, so that they can be merged without being held in memory.
SOURCES: dict[str, Callable[[Collection[UUID] | None], Iterator[Any]]] = {
    "order": _summaries,
    "stock": inventory.holdings,
    "benefits": promotions.holdings,
    "payment": payments.holdings,
    "shipment": shipping.holdings,
}


def snapshots(ids: Collection[UUID] | None = None) -> Iterator[OrderSnapshot]:
    """One for each order id that any context knows, among these or among all."""

    def key(pair: tuple[str, Any]) -> int:
        return int(pair[1].order_id.int)

    streams = [zip(repeat(name), source(ids)) for name, source in SOURCES.items()]
    for order_id, parts in groupby(heapq.merge(*streams, key=key), key):
        yield OrderSnapshot(UUID(int=order_id), **dict(parts))
