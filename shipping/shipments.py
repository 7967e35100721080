"""A shipment until it leaves: checkout's pair, making it ready, and correcting its address."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from uuid import UUID

from saga import barrier
from saga.outcomes import Answers, Done, Refused
from shipping import carriers, holds, revoking
from shipping.models import OutboxEvent, Shipment
from shop.db import clock
from shop.errors import Conflict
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


def make_ready(order_ids: Collection[UUID]) -> None:
    """Their orders are confirmed. One that was cancelled meanwhile stays cancelled."""
    with barrier.locked(Shipment, order_ids) as shipments:
        if missing := set(order_ids) - {shipment.order_id for shipment in shipments}:
            raise LookupError(f"Order {min(missing)} has no shipment.")
        for shipment in shipments:
            if shipment.status == Status.CREATED:
                shipment.status = Status.READY
        holds.apply(shipments)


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
            if shipment.state == Shipment.State.OPEN:  # perhaps only a corrected address
                shipment.status = Status.CANCELLED
            if shipment.state == Shipment.State.DONE and shipment.status != Status.CANCELLED:
                shipment.status = Status.CANCELLED
                events.append(OutboxEvent.about(shipment.pk, "shipment.cancelled"))
                answers[shipment.pk] = Done("Shipment cancelled.")
            shipment.state = Shipment.State.UNDONE
        OutboxEvent.publish(events)
        revoking.revoke_all([event.order_id for event in events], "Its order was cancelled.")
    return answers


def readdress(command: Ship, address: Address, *, actor: str) -> None:
    """Refused once a parcel has left. Dispatch takes the same lock, so only one of them wins.

    If checkout has yet to create the shipment, the row waits for it, open, with this address.
    """
    with barrier.entered([command.draft()]) as (shipment,):
        if shipment.dispatched_at:
            raise Conflict("A parcel has left, so the address can no longer be corrected.")
        if shipment.status in (Status.CANCELLED, Status.REFUSED):
            raise Conflict(f"{shipment} is {shipment.status}.")
        if shipment.address == asdict(address):
            return
        shipment.address, shipment.readdressed_at = asdict(address), clock.now()
        _require_deliverable(shipment.address)
        revoking.revoke_all([shipment.pk], "The address was corrected.")
        OutboxEvent.publish([OutboxEvent.about(shipment.pk, "shipment.readdressed", actor=actor)])


def _require_deliverable(address: Mapping[str, str]) -> None:
    try:
        objection = carriers.current().objection(address)
    except ConnectionError as error:
        objection = f"The carrier cannot check the address just now. {error}"
    if objection:
        raise Conflict(objection)


def _offer_to_carrier(shipments: list[Shipment]) -> None:
    carrier = carriers.current()
    for shipment in shipments:
        if objection := carrier.objection(shipment.address):
            shipment.refuse("shipping_refused", objection)
            shipment.status = Status.REFUSED
        else:
            shipment.accept("Shipment created.")
    OutboxEvent.publish(OutboxEvent.about(s.pk, f"shipment.{s.status}") for s in shipments)
