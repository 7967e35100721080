"""Cancelling an order, before or after it is confirmed."""

from contextlib import suppress

from django.db.models import QuerySet

from orders.checkout import requests
from orders.models import Order, Status
from shipping import contract as shipping
from shop.db.connections import OUTAGES
from shop.errors import Conflict


def cancel(order: Order, *, actor: str, reason: str = "") -> None:
    """Safe to repeat. The saga has the last word: the parcel may leave before it gets there."""
    too_late = Conflict(f"{order} has been dispatched, so it cannot be cancelled.")
    if order.delivery_status or _has_just_left(order):
        raise too_late
    asked = requests.cancel([order.id], actor=actor, reason=reason)
    if not asked and Order.objects.filter(pk=order.pk).exclude(delivery_status="").exists():
        raise too_late  # it has nothing to ship, and was confirmed after it was read


def cancel_all(orders: QuerySet[Order], *, actor: str, reason: str) -> int:
    """Returns how many were asked to cancel. Those dispatched or called off are left alone."""
    ids = list(orders.filter(delivery_status="").values_list("id", flat=True))
    return requests.cancel(ids, actor=actor, reason=reason)


def _has_just_left(order: Order) -> bool:
    """The order hears of dispatch by event, a moment after shipping knows."""
    if order.status == Status.CONFIRMED:
        with suppress(*OUTAGES):
            return any(shipment.dispatched_at for shipment in shipping.holdings([order.id]))
    return False
