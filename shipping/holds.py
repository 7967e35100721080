"""Keeping a parcel here until an operator lets it go."""

from collections.abc import Collection, Sequence
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet

from saga import barrier
from shipping import fulfilment
from shipping.locking import locked
from shipping.models import LEAVING, Hold, OutboxEvent, Shipment
from shop.db import bulk, clock
from shop.errors import Conflict

Status = Shipment.Status
STILL_HERE = (Status.CREATED, *LEAVING, Status.ON_HOLD)


def standing(order_id: UUID) -> QuerySet[Hold]:
    return Hold.objects.filter(order_id=order_id, released_at=None).order_by("pk")


def place(holds: Sequence[Hold]) -> None:
    """Safe to repeat, and to do before the shipment exists.

    The holds commit first. So either we then find the shipment, or making it ready finds them.
    """
    if not holds:
        return
    with transaction.atomic(using="shipping"):
        bulk.insert(sorted(holds, key=lambda h: (h.order_id, h.cause)), skip_existing=True)
    with barrier.locked(Shipment, {hold.order_id for hold in holds}) as shipments:
        apply(shipments)


def apply(shipments: Sequence[Shipment]) -> None:
    """Stop those of these locked shipments that could leave and have a hold."""
    ready = {each.order_id: each for each in shipments if each.status in LEAVING}
    holds = bulk.fetch(Hold, ready, by="order_id")
    held = sorted({hold.order_id for hold in holds if not hold.released_at})
    for order_id in held:
        ready[order_id].status = Status.ON_HOLD
    OutboxEvent.publish(OutboxEvent.about(order_id, "shipment.held") for order_id in held)


def reopen(shipment: Shipment) -> None:
    shipment.status = Status.PARTLY_DISPATCHED if shipment.dispatched_at else Status.READY


def hand_over(shipment: Shipment) -> None:
    """Goods that need no parcel leave alone once there will be none, unless they are held."""
    if shipment.to_hand_over and not shipment.to_pack and not standing(shipment.pk).exists():
        fulfilment.record_departure(shipment, None)


def hold(order_id: UUID, *, actor: str, reason: str) -> None:
    with locked(order_id) as shipment:
        if shipment.status not in STILL_HERE:
            raise Conflict(f"{shipment} is {shipment.status}, so it cannot be held.")
        Hold.objects.create(order_id=order_id, cause=uuid4().hex, actor=actor, reason=reason)
        apply([shipment])


def release(order_id: UUID, *, seen: Collection[int], actor: str, reason: str) -> None:
    """`seen` are the holds that the operator was shown. One that came since stops the release."""
    with locked(order_id) as shipment:
        if shipment.status != Status.ON_HOLD:
            raise Conflict("This shipment is not on hold.")
        if newer := standing(order_id).exclude(pk__in=seen).first():
            raise Conflict(f"There is a new reason to hold it. {newer.reason}")
        standing(order_id).filter(pk__in=seen).update(
            released_at=clock.now(), released_by=actor, release_reason=reason
        )
        reopen(shipment)
        OutboxEvent.publish([OutboxEvent.about(order_id, "shipment.released")])
        hand_over(shipment)
