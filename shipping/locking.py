"""A shipment's lock, which dispatch, cancelling, holds, returns and corrections all take."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from saga import barrier
from shipping.models import Shipment
from shop.errors import Conflict


@contextmanager
def locked(order_id: UUID) -> Iterator[Shipment]:
    with barrier.locked(Shipment, [order_id]) as shipments:
        if not shipments:
            raise Conflict(f"Order {order_id} has no shipment.")
        yield shipments[0]
