"""What has left and what has not, for those outside shipping."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from shipping.locking import locked
from shipping.models import STANDING, Label, Parcel, Shipment
from shop.db import bulk
from shop.values import skus
from shop.values.findings import Finding


@dataclass(frozen=True, slots=True)
class SentParcel:
    number: int
    items: Sequence[Mapping[str, Any]]  # sku, name, options and quantity
    tracking_number: str
    dispatched_at: datetime
    delivered_at: datetime | None


@dataclass(frozen=True, slots=True)
class LabelHolding:
    order_id: UUID
    id: UUID
    status: str
    detail: str
    items: Sequence[Mapping[str, Any]]
    tracking_number: str
    service: str
    price: str
    created_at: datetime


@dataclass(frozen=True, slots=True)
class Holding:
    """Every unit of an order is sent, unsent or withdrawn, whether it needs a parcel or not."""

    order_id: UUID
    status: str
    address: Mapping[str, str]
    readdressed_at: datetime | None
    dispatched_at: datetime | None  # when the first units left
    parcels: Sequence[SentParcel]
    sent: Mapping[str, int]
    unsent: Mapping[str, int]
    withdrawn: Mapping[str, int]


def holdings(order_ids: Collection[UUID] | None = None) -> Iterator[Holding]:
    """The shipments of these orders, or of all, by order id."""
    for page in bulk.pages(Shipment, order_ids):
        yield from (_holding(each) for each in with_parcels(page) if each.state != each.State.OPEN)


def addresses(order_ids: Collection[UUID]) -> dict[UUID, Mapping[str, str]]:
    """Where parcels will go, even for a shipment that checkout has yet to create."""
    return {each.pk: each.address for each in bulk.fetch(Shipment, order_ids) if each.address}


def with_labels(shipments: list[Shipment]) -> list[Shipment]:
    """Fills in their `all_labels`, with one statement."""
    labels = defaultdict(list)
    for label in Label.objects.filter(shipment__in=[each.pk for each in shipments]):
        labels[label.shipment_id].append(label)
    for shipment in shipments:
        shipment.all_labels = labels[shipment.pk]
    return shipments


def label_holdings(order_ids: Collection[UUID]) -> list[LabelHolding]:
    """The labels of these orders, oldest first."""
    return _label_holdings(Label.objects.filter(shipment__in=order_ids))


def unsettled_labels(*, before: datetime) -> list[LabelHolding]:
    """Those that have been waiting since then to be bought, or to be voided."""
    waiting = Label.objects.filter(status__in=[Label.Status.BUYING, Label.Status.VOIDING])
    return _label_holdings(waiting.filter(created_at__lt=before).exclude(revoked_at__gte=before))


def audit_labels() -> Iterator[Finding]:
    """Each shipment with labels that it cannot fill."""
    labelled = Label.objects.filter(status__in=STANDING).values_list("shipment", flat=True)
    for page in bulk.pages(Shipment, set(labelled)):
        for suspect in filter(_surplus, with_labels(with_parcels(page))):
            with locked(suspect.pk) as shipment:  # its rows were read at different moments
                surplus = _surplus(shipment)
            if surplus:
                yield Finding("has labels for more than is left to send", suspect.pk)


def _surplus(shipment: Shipment) -> Counter[str]:
    units = skus.count(line for label in shipment.standing_labels for line in label.items)
    return units - skus.count(shipment.lines_to_pack)


def _label_holdings(labels: QuerySet[Label]) -> list[LabelHolding]:
    rows = labels.values_list("shipment", *LabelHolding.__match_args__[1:])
    return [LabelHolding(*row) for row in rows]


def with_parcels(shipments: list[Shipment]) -> list[Shipment]:
    """Fills in their `sent_parcels`, with one statement."""
    gone = [each.pk for each in shipments if each.dispatched_at]
    parcels = bulk.grouped(Parcel, gone, by="shipment_id")
    for shipment in shipments:
        shipment.sent_parcels = parcels[shipment.pk]
    return shipments


def _holding(shipment: Shipment) -> Holding:
    return Holding(
        order_id=shipment.pk,
        status=shipment.status,
        address=shipment.address,
        readdressed_at=shipment.readdressed_at,
        dispatched_at=shipment.dispatched_at,
        parcels=[
            SentParcel(p.number, p.items, p.tracking_number, p.dispatched_at, p.delivered_at)
            for p in shipment.sent_parcels
        ],
        sent=dict(shipment.sent),
        unsent=dict(shipment.unsent),
        withdrawn=shipment.withdrawn,
    )
