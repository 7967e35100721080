"""What must be true of a confirmed order's shipment, and of the stock that follows its parcels."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime

from orders.audit.snapshot import OrderSnapshot, Summary
from orders.models import LabelPurchase
from shipping import contract as shipping
from shop.values import skus
from shop.values.findings import Finding

NEVER = datetime.min.replace(tzinfo=UTC)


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
    changed_at = max(shipment.readdressed_at or NEVER, order.erased_at or NEVER)
    if order.address != shipment.address and changed_at < overdue:
        yield "has another address than its shipment"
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
        copied = order.parcels is None or len(order.parcels) == len(shipment.parcels)
        if not (order.delivery_status and copied):
            yield "was dispatched, but the order does not show it"


def label_faults(*, overdue: datetime) -> Iterator[Finding]:
    """Labels that are neither used nor void must fit their shipments, and have a saga at work."""
    yield from shipping.audit_labels()
    for label in shipping.unsettled_labels(before=overdue):
        at_work = LabelPurchase.objects.filter(id=label.id, due_at__gte=overdue).exists()
        if not at_work and label in shipping.label_holdings([label.order_id]):
            yield Finding(f"its label is {label.status}, and no saga sees to it", label.order_id)
