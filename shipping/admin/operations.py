"""What staff can do to a shipment."""

from typing import Any
from uuid import UUID

from shipping import carriers, fulfilment, holds, labels
from shipping.admin.forms import (
    CorrectionForm,
    DeliveryForm,
    DispatchForm,
    LabelForm,
    ReleaseForm,
    VoidForm,
)
from shipping.models import LEAVING, Shipment
from shop.admin.base import LedgerAdmin
from shop.admin.operations import operation

Status = Shipment.Status

PERMISSION = "shipping.dispatch_shipment"


class ShipmentOperations(LedgerAdmin[Shipment]):
    @operation(
        "Buy label",
        permission=PERMISSION,
        form=LabelForm,
        offered=lambda each: each.status in LEAVING and each.to_label and carriers.sells_labels(),
    )
    def buy_label(self, shipment: Shipment, *, key: UUID, **fields: Any) -> str:
        """The carrier charges for it. It is voided if the order or its address changes."""
        labels.request_label(shipment.pk, key=str(key), **fields)
        return f"{shipment}: its label is being bought. Reload in a moment to print it."

    @operation(
        "Void label",
        permission=PERMISSION,
        form=VoidForm,
        offered=lambda shipment: shipment.standing_labels,
    )
    def void_label(self, shipment: Shipment, *, actor: str, label: UUID) -> str:
        """If it has been printed, throw it away. Its units are free for another label."""
        labels.revoke_label(shipment.pk, label, actor=actor)
        return f"{shipment}: the label is being voided."

    @operation(
        "Dispatch",
        permission=PERMISSION,
        form=DispatchForm,
        offered=lambda shipment: shipment.status in LEAVING,
    )
    def dispatch(self, shipment: Shipment, **fields: Any) -> str:
        """Do this before the parcel leaves: until then, its order can still be cancelled.

        What you leave out stays in the queue, for another parcel.
        """
        number = fulfilment.dispatch(shipment.pk, **fields)
        return f"{shipment}: parcel {number} was dispatched."

    @operation(
        "Mark delivered",
        permission=PERMISSION,
        form=DeliveryForm,
        offered=lambda shipment: any(not each.delivered_at for each in shipment.sent_parcels),
    )
    def deliver(self, shipment: Shipment, *, actor: str, parcel: int | None) -> str:
        """The parcel has reached the buyer."""
        fulfilment.deliver(shipment.pk, parcel)
        return f"{shipment}: parcel {parcel} was delivered."

    @operation(
        "Correct tracking number",
        permission=PERMISSION,
        form=CorrectionForm,
        offered=lambda shipment: shipment.sent_parcels,
    )
    def correct(self, shipment: Shipment, *, parcel: int | None, **fields: Any) -> str:
        """The buyer is sent the new number."""
        fulfilment.correct_tracking_number(shipment.pk, parcel or 1, **fields)
        return f"{shipment}: parcel {parcel} has its new tracking number."

    @operation("Hold", permission=PERMISSION, offered=lambda each: each.status in LEAVING)
    def hold(self, shipment: Shipment, *, actor: str, reason: str) -> str:
        """Nothing more can be dispatched until an operator releases it."""
        holds.hold(shipment.pk, actor=actor, reason=reason)
        return f"{shipment} is on hold."

    @operation(
        "Release",
        permission="shipping.release_shipment",
        form=ReleaseForm,
        offered=lambda shipment: shipment.status == Status.ON_HOLD,
    )
    def release(self, shipment: Shipment, **fields: Any) -> str:
        """The parcel goes back into the queue, in spite of what it was held for."""
        holds.release(shipment.pk, **fields)
        return f"{shipment} is ready to dispatch."
