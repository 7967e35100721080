"""The saga's pair: create a shipment, and cancel it unless it has left."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from uuid import UUID

from saga import barrier
from saga.outcomes import Answers, Done, Refused
from shipping import carriers
from shipping.models import OutboxEvent, Shipment
from shop.values.addresses import Address

Status = Shipment.Status


@dataclass(frozen=True, slots=True)
class Ship:
    order_id: UUID
    order_number: int
    address: Address
    items: Sequence[Mapping[str, str | int]]  # sku, name and quantity, for the packing slip
    method: str
    unshipped: Mapping[str, int] = field(default_factory=dict)  # units that need no parcel

    def draft(self) -> Shipment:
        return Shipment(
            order_id=self.order_id,
            order_number=self.order_number,
            address=asdict(self.address),
            items=list(self.items),
            unshipped=dict(self.unshipped),
            method=self.method,
        )


def create_shipment(commands: Sequence[Ship]) -> Answers:
    return barrier.do([command.draft() for command in commands], _offer_to_carrier)


def cancel_shipment(order_ids: Sequence[UUID]) -> Answers:
    """Refused once a parcel has left. Dispatch takes the same lock, so only one of them wins."""
    answers: Answers = {}
    events = []
    tombstones = [Shipment(order_id=order_id, status=Status.CANCELLED) for order_id in order_ids]
    with barrier.entered(tombstones) as shipments:
        for shipment in shipments:
            if shipment.dispatched_at:
                answers[shipment.pk] = Refused("dispatched", "The parcel has been dispatched.")
                continue
            answers[shipment.pk] = Done("Nothing to undo.")
            if shipment.state == Shipment.State.DONE and shipment.status != Status.CANCELLED:
                shipment.status = Status.CANCELLED
                events.append(OutboxEvent.about(shipment.pk, "shipment.cancelled"))
                answers[shipment.pk] = Done("Shipment cancelled.")
            shipment.state = Shipment.State.UNDONE
        OutboxEvent.publish(events)
    return answers


def _offer_to_carrier(shipments: list[Shipment]) -> None:
    carrier = carriers.current()
    for shipment in shipments:
        if objection := carrier.objection(shipment.address):
            shipment.refuse("shipping_refused", objection)
            shipment.status = Status.REFUSED
        else:
            shipment.accept("Shipment created.")
    OutboxEvent.publish(OutboxEvent.about(s.pk, f"shipment.{s.status}") for s in shipments)
