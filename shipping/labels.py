"""Asking for a label, and asking for it to be voided. Its saga does the rest."""

from collections.abc import Mapping
from uuid import UUID

from django.db import IntegrityError

from shipping import carriers, fulfilment, revoking
from shipping.locking import locked
from shipping.models import STANDING, Label, OutboxEvent, Shipment
from shop.errors import Conflict, KeyReused


def request_label(
    order_id: UUID, *, actor: str, key: str = "", units: Mapping[str, int] | None = None
) -> tuple[UUID, bool]:
    """For these units, or all that have none. Returns the label's id, and whether it is new."""
    asked_for = None if units is None else dict(units)
    try:
        with locked(order_id) as shipment:
            if key and (earlier := Label.objects.filter(actor=actor, key=key).first()):
                if (earlier.shipment_id, earlier.asked_for) != (order_id, asked_for):
                    raise KeyReused
                return earlier.id, False
            _require_labelable(shipment)
            label = shipment.labels.create(
                items=fulfilment.choose(shipment, units, among=shipment.to_label),
                carrier=carriers.current_name(),
                actor=actor,
                key=key,
                asked_for=asked_for,
            )
            OutboxEvent.publish([label.event("requested", actor=actor)])
            return label.id, True
    except IntegrityError:  # the key was used for another order at the same moment
        raise KeyReused from None


def revoke_label(order_id: UUID, label_id: UUID, *, actor: str) -> None:
    """Its parcel is called off, and its units are free for another. Safe to repeat."""
    with locked(order_id) as shipment:
        label = shipment.labels.get(pk=label_id)
        if label.status == Label.Status.USED:
            raise Conflict(f"{label} is on a parcel that has left.")
        if label.status in STANDING:
            revoking.revoke([label], f"Voided by {actor}.")


def _require_labelable(shipment: Shipment) -> None:
    if not carriers.sells_labels():
        name = carriers.current_name()
        raise Conflict(f"The carrier {name} sells no labels. Dispatch with a tracking number.")
    fulfilment.require_leaving(shipment)
    if not shipment.to_label:
        raise Conflict("Nothing is left that has no label. Void one to buy another.")
