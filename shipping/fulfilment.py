"""A shipment after checkout: ready, dispatched, delivered."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from uuid import UUID

from saga import barrier
from shipping import holds
from shipping.models import OutboxEvent, Shipment
from shop.db import clock
from shop.errors import Conflict

Status = Shipment.Status


def make_ready(order_ids: Collection[UUID]) -> None:
    """Their orders are confirmed. One that was cancelled meanwhile stays cancelled."""
    with barrier.locked(Shipment, order_ids) as shipments:
        if missing := set(order_ids) - {shipment.order_id for shipment in shipments}:
            raise LookupError(f"Order {min(missing)} has no shipment.")
        for shipment in shipments:
            if shipment.status == Status.CREATED:
                shipment.status = Status.READY
        holds.apply(shipments)


def dispatch(order_id: UUID, *, tracking_number: str, actor: str) -> None:
    with _advancing(order_id, Status.READY, Status.DISPATCHED) as shipment:
        shipment.tracking_number = tracking_number
        shipment.dispatched_at, shipment.dispatched_by = clock.now(), actor


def deliver(order_id: UUID) -> None:
    with _advancing(order_id, Status.DISPATCHED, Status.DELIVERED) as shipment:
        shipment.delivered_at = clock.now()


@contextmanager
def _advancing(order_id: UUID, before: Status, after: Status) -> Iterator[Shipment]:
    with barrier.locked(Shipment, [order_id]) as shipments:
        if not shipments:
            raise Conflict(f"Order {order_id} has no shipment.")
        (shipment,) = shipments
        if shipment.status == Status.ON_HOLD:
            raise Conflict(f"{shipment} is on hold, until an operator releases it.")
        if shipment.status != before:
            raise Conflict(f"{shipment} is {shipment.status}. It must be {before} to be {after}.")
        shipment.status = after
        yield shipment
        tracking_number = shipment.tracking_number
        event = OutboxEvent.about(order_id, f"shipment.{after}", tracking_number=tracking_number)
        OutboxEvent.publish([event])
