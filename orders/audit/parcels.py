"""What must be true of a confirmed order's shipment, and of the stock that follows its parcels."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from orders.audit.snapshot import OrderSnapshot, Summary
from shipping import contract as shipping
from shop.values import skus


def faults(
    snapshot: OrderSnapshot, order: Summary, shipment: shipping.Holding, *, overdue: datetime
) -> Iterator[str]:
    """Whatever happened before `overdue` should have had its effects."""
    stock = snapshot.stock
    packed = skus.count(line for parcel in shipment.parcels for line in parcel.items)
    if packed + Counter(shipment.withdrawn) - skus.count(order.items):
        yield "has more units in parcels, or taken off its shipment, than were ordered"
    if shipment.unsent and shipment.status in ("dispatched", "delivered"):
        yield f"has units that never left, but its shipment is {shipment.status}"
    if shipment.dispatched_at is None:
        if shipment.status == "created" and (order.settled_at or overdue) < overdue:
            yield "is confirmed, but its shipment never became ready"
        if order.delivery_status or (stock and stock.dispatched):
            yield f"is recorded as dispatched, but its shipment is {shipment.status}"
            return
    if stock and (Counter(shipment.unsent) & Counter(stock.held)) - Counter(stock.reserved):
        yield "has units still to send, but their stock is not held"
    departures = [parcel.dispatched_at for parcel in shipment.parcels]
    if (latest := max(departures, default=shipment.dispatched_at)) and latest < overdue:
        here = Counter(shipment.unsent) + Counter(shipment.withdrawn)
        if stock and (not stock.dispatched or Counter(stock.reserved) - here):
            yield "was dispatched, but its stock is still reserved"
        if not order.delivery_status:
            yield "was dispatched, but the order does not show it"
