"""Tells promotions how much of an order's money has gone back with no return to account for it."""

from collections import Counter
from collections.abc import Sequence
from uuid import UUID

from django.db import transaction

from orders.models import Order, Return
from payments import contract as payments
from promotions import contract as promotions
from shop.db import bulk
from shop.events.event import Event

PROMPTED_BY = {
    "order.return_completed",  # a chargeback may have paid for it
    "payment.dispute_closed",
    "payment.disputed",
    "payment.refund_failed",
    "payment.refund_pending",
    "payment.refunded",
}


@transaction.atomic(using="orders")
def follow(events: Sequence[Event]) -> None:
    """Under the orders' locks, so that an older reading never has the last word."""
    found = bulk.fetch(Order, {event.order_id for event in events}, by="id", lock=True)
    if not (orders := {each.id: each for each in found if each.customer and not each.called_off}):
        return
    returned = Counter[UUID]()
    for each in bulk.fetch(Return, orders, by="order_id"):
        returned[each.order_id] += each.amount if each.accepted_at else 0
    promotions.reverse(
        [
            _reversal(orders[payment.order_id], payment.balance, returned[payment.order_id])
            for payment in payments.holdings(orders)
        ]
    )


def _reversal(order: Order, balance: payments.Balance, returned: int) -> promotions.Reverse:
    gone = min(balance.back + balance.under_way, order.total)
    return promotions.Reverse(
        order.id, order.customer, order.total, order.total - returned, max(gone - returned, 0)
    )
