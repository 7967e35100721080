"""What has left and what has not, for those outside shipping."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from shipping.models import Parcel, Shipment
from shop.db import bulk


@dataclass(frozen=True, slots=True)
class SentParcel:
    number: int
    items: Sequence[Mapping[str, Any]]  # sku, name, options and quantity
    tracking_number: str
    dispatched_at: datetime
    delivered_at: datetime | None


@dataclass(frozen=True, slots=True)
class Holding:
    """Every unit of an order is sent, unsent or withdrawn, whether it needs a parcel or not."""

    order_id: UUID
    status: str
    address: Mapping[str, str]
    dispatched_at: datetime | None  # when the first units left
    parcels: Sequence[SentParcel]
    sent: Mapping[str, int]
    unsent: Mapping[str, int]
    withdrawn: Mapping[str, int]


def holdings(order_ids: Collection[UUID] | None = None) -> Iterator[Holding]:
    """The shipments of these orders, or of all, by order id."""
    for page in bulk.pages(Shipment, order_ids):
        yield from (_holding(each) for each in with_parcels(page) if each.state != each.State.OPEN)


def with_parcels(shipments: list[Shipment]) -> list[Shipment]:
    """Fills in their `sent_parcels`, with one statement."""
    parcels = defaultdict(list)
    for parcel in bulk.fetch(
        Parcel, [each.pk for each in shipments if each.dispatched_at], by="shipment_id"
    ):
        parcels[parcel.shipment_id].append(parcel)
    for shipment in shipments:
        shipment.sent_parcels = parcels[shipment.pk]
    return shipments


def _holding(shipment: Shipment) -> Holding:
    return Holding(
        order_id=shipment.pk,
        status=shipment.status,
        address=shipment.address,
        dispatched_at=shipment.dispatched_at,
        parcels=[
            SentParcel(p.number, p.items, p.tracking_number, p.dispatched_at, p.delivered_at)
            for p in shipment.sent_parcels
        ],
        sent=dict(shipment.sent),
        unsent=dict(shipment.unsent),
        withdrawn=shipment.withdrawn,
    )
