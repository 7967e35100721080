"""A return's pair: take unsent units off a shipment, and put them back."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

from saga import barrier
from saga.outcomes import Answers
from shipping import fulfilment, holds, revoking
from shipping.models import OutboxEvent, Shipment, Withdrawal
from shipping.reading import with_parcels
from shop.values import skus

Status = Shipment.Status


@dataclass(frozen=True, slots=True)
class Withdraw:
    return_id: UUID
    order_id: UUID  # which must be confirmed
    units: Mapping[str, int]


def withdraw_units(commands: Sequence[Withdraw]) -> Answers:
    """All of a return's units or none. Dispatch takes the same lock, so only one of them wins."""
    drafts = [
        Withdrawal(pk=c.return_id, order_id=c.order_id, units=dict(c.units)) for c in commands
    ]
    return barrier.do(drafts, _take_off)


def restore_units(return_ids: Sequence[UUID]) -> Answers:
    return barrier.undo(
        Withdrawal, return_ids, _put_back, detail="The units are back on the shipment."
    )


def _take_off(withdrawals: list[Withdrawal]) -> None:
    with _shipments_of(withdrawals) as shipments:
        for withdrawal in withdrawals:
            shipment = shipments.get(withdrawal.order_id)
            if shortage := _shortage(withdrawal.units, shipment):
                withdrawal.refuse("already_dispatched", shortage)
                continue
            withdrawal.accept("Taken off the shipment.")
            if shipment and withdrawal.units:
                _reduce(shipment, withdrawal.units)


def _shortage(units: Mapping[str, int], shipment: Shipment | None) -> str:
    left = shipment.unsent if shipment and shipment.state == shipment.State.DONE else Counter[str]()
    return " ".join(
        fulfilment.shortage(sku, n, left[sku]) for sku, n in units.items() if n > left[sku]
    )


def _reduce(shipment: Shipment, units: Mapping[str, int]) -> None:
    shipment.withdrawn = dict(Counter(shipment.withdrawn) + Counter(units))
    holds.hand_over(shipment)
    fulfilment.close_if_empty(shipment)
    revoking.revoke_surplus(shipment, "Its units were refunded before they left.")
    events = [_changed(shipment)]
    if shipment.status == Status.CANCELLED:
        events.append(OutboxEvent.about(shipment.pk, "shipment.cancelled"))
    OutboxEvent.publish(events)


def _put_back(withdrawals: list[Withdrawal]) -> None:
    with _shipments_of(withdrawals) as shipments:
        for withdrawal in withdrawals:
            if not (withdrawal.units and (shipment := shipments.get(withdrawal.order_id))):
                continue
            closed = not shipment.unsent
            shipment.withdrawn = dict(Counter(shipment.withdrawn) - Counter(withdrawal.units))
            if shipment.state != Shipment.State.DONE:  # its order has been cancelled meanwhile
                continue
            if closed and shipment.unsent:
                shipment.delivered_at = None
                holds.reopen(shipment)
                holds.apply([shipment])
            OutboxEvent.publish([_changed(shipment)])


@contextmanager
def _shipments_of(withdrawals: Sequence[Withdrawal]) -> Iterator[dict[UUID | None, Shipment]]:
    with barrier.locked(Shipment, {w.order_id for w in withdrawals if w.order_id}) as shipments:
        yield {each.pk: each for each in with_parcels(shipments)}


def _changed(shipment: Shipment) -> OutboxEvent:
    return OutboxEvent.about(
        shipment.pk, "shipment.changed", unsent=skus.as_items(shipment.to_pack)
    )
