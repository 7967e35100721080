"""What `shop migrate` does last, since it needs two databases and a migration has one.

0.1.0 told neither an order nor its parcel of money that had gone back. This is safe to repeat, and
beside a running shop.
"""

from uuid import UUID

from django.db import transaction
from more_itertools import chunked

from orders.models import Order
from payments import contract as payments
from shipping import contract as shipping
from shop.db import bulk

BATCH_SIZE = 1000


def catch_up() -> None:
    shipping.hold_for(list(payments.reversals()))
    shown = set(bulk.scan(Order.objects.exclude(refunded=0), "id", "refunded"))
    stale = sorted({id for id, _ in shown.symmetric_difference(payments.refunded())})
    for ids in chunked(stale, BATCH_SIZE):
        _copy_refunded(ids)


@transaction.atomic(using="orders")
def _copy_refunded(ids: list[UUID]) -> None:
    orders = bulk.fetch(Order, ids, by="id", lock=True)
    refunded = {payment.order_id: payment.balance.refunded for payment in payments.holdings(ids)}
    for order in orders:
        order.refunded = refunded.get(order.id, 0)
    bulk.update(orders, ["refunded"])
