"""One order for each idempotency key, and no order number spent on a repeat.

The unique constraint would refuse a repeat too, but only after it had drawn its number.
"""

from collections.abc import Sequence
from zlib import crc32

from django.db import connections

from orders.models import Order
from shop.db import bulk

# A scalar subquery, so that it is a look-up in the constraint's index whatever the statistics say.
KEY_IS_TAKEN = """(
    SELECT 1 FROM orders_order o
    WHERE o.caller = r.caller AND o.idempotency_key = r.idempotency_key
    AND NOT (o.idempotency_key = '')
) IS NOT NULL"""
LOCK = "SELECT pg_advisory_xact_lock(key) FROM unnest(%s::bigint[]) key"


def insert_once(orders: Sequence[Order]) -> list[Order]:
    """Inside a transaction. Returns those that went in, which now have their numbers."""
    distinct: dict[object, Order] = {}
    for order in orders:
        distinct.setdefault(_key(order) if order.idempotency_key else order.id, order)
    connection = connections["orders"]
    # The insert must begin after a racing retry has committed. SQLite holds the whole file.
    locks = {lock_of(order) for order in orders if order.idempotency_key}
    if locks and connection.vendor != "sqlite":
        with connection.cursor() as cursor:
            cursor.execute(LOCK, [sorted(locks)])  # sorted, so two processes cannot deadlock
    return bulk.insert_new(list(distinct.values()), known_by="id", unless=KEY_IS_TAKEN)


def lock_of(order: Order) -> int:
    return crc32(_key(order))


def _key(order: Order) -> bytes:
    return f"{order.caller}\0{order.idempotency_key}".encode()
