"""The saga's pair: create a shipment, and cancel it unless it has left."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from uuid import UUID

from saga import barrier
from saga.outcomes import Answers, Done, Refused
from shipping import carriers
from shipping.models import OutboxEvent, Shipment
from shop.db import bulk
from shop.values.addresses import Address

Status = Shipment.Status


@dataclass(frozen=True, slots=True)
class Ship:
    order_id: UUID
    order_number: int
    address: Address
    items: Sequence[Mapping[str, str | int]]  # sku, name and quantity, for the packing slip
    method: str


@dataclass(frozen=True, slots=True)
class Holding:
    order_id: UUID
    status: str
    tracking_number: str
    dispatched_at: datetime | None


def create_shipment(commands: Sequence[Ship]) -> Answers:
    drafts = [
        Shipment(
            order_id=command.order_id,
            order_number=command.order_number,
            address=asdict(command.address),
            items=list(command.items),
            method=command.method,
        )
        for command in commands
    ]
    return barrier.do(drafts, _offer_to_carrier)


def cancel_shipment(order_ids: Sequence[UUID]) -> Answers:
    """Refused once the parcel has left. Dispatch takes the same lock, so only one of them wins."""
    answers: Answers = {}
    events = []
    tombstones = [Shipment(order_id=order_id, status=Status.CANCELLED) for order_id in order_ids]
    with barrier.entered(tombstones) as shipments:
        for shipment in shipments:
            if shipment.dispatched_at:
                answers[shipment.pk] = Refused("dispatched", "The parcel has been dispatched.")
                continue
            answers[shipment.pk] = Done("Nothing to undo.")
            if shipment.state == Shipment.State.DONE:
                shipment.status = Status.CANCELLED
                events.append(OutboxEvent.about(shipment.pk, "shipment.cancelled"))
                answers[shipment.pk] = Done("Shipment cancelled.")
            shipment.state = Shipment.State.UNDONE
        OutboxEvent.publish(events)
    return answers


def holdings(order_ids: Collection[UUID] | None = None) -> Iterator[Holding]:
    """The shipments of these orders, or of all, by order id."""
    fields = ("order_id", "status", "tracking_number", "dispatched_at")
    return (Holding(*row) for row in bulk.scan(bulk.among(Shipment, order_ids), *fields))


def _offer_to_carrier(shipments: list[Shipment]) -> None:
    carrier = carriers.current()
    for shipment in shipments:
        if objection := carrier.objection(shipment.address):
            shipment.refuse("shipping_refused", objection)
            shipment.status = Status.REFUSED
        else:
            shipment.accept("Shipment created.")
    OutboxEvent.publish(OutboxEvent.about(s.pk, f"shipment.{s.status}") for s in shipments)
