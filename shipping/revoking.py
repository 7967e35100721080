"""A label that no longer fits its shipment is revoked at once, under the shipment's lock.

From then on no parcel can leave with it. Its saga hears by event, and voids it in its own time,
so nothing else ever waits for the carrier.
"""

from collections.abc import Collection, Sequence
from uuid import UUID

from shipping.models import STANDING, Label, OutboxEvent, Shipment
from shop.db import clock


def revoke(labels: Sequence[Label], why: str) -> None:
    for label in labels:
        label.status, label.detail, label.revoked_at = Label.Status.VOIDING, why, clock.now()
        label.save(update_fields=["status", "detail", "revoked_at"])
    OutboxEvent.publish(label.event("revoked", reason=why) for label in labels)


def revoke_all(order_ids: Collection[UUID], why: str) -> None:
    revoke(list(Label.objects.filter(shipment__in=order_ids, status__in=STANDING)), why)


def revoke_surplus(shipment: Shipment, why: str) -> None:
    """Keeps the oldest labels that what is left to pack can still fill."""
    left, surplus = shipment.to_pack, []
    for label in shipment.standing_labels:
        if label.units <= left:
            left -= label.units
        else:
            surplus.append(label)
    revoke(surplus, why)
