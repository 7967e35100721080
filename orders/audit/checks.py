"""What must be true of one order's snapshot."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from orders.audit import parcels
from orders.audit.snapshot import OrderSnapshot, Summary
from orders.models import Status, to_ship
from shop.values import money, skus

# How long an event may take to have its effect, or a due saga to be claimed.
GRACE = timedelta(minutes=10)


def faults(snapshot: OrderSnapshot, now: datetime) -> Iterator[str]:
    order = snapshot.order
    if order is None:
        yield from (f"is unknown, but {held}" for held in _held(snapshot))
    elif order.due_at:
        if order.due_at < now - GRACE:
            yield f"is {order.status}, and no worker has taken it up since {order.due_at:%F %R}"
    elif order.status == Status.CONFIRMED:
        yield from _payment_faults(snapshot, order)
        yield from _goods_faults(snapshot, order, now)
        if _benefits(snapshot) != (order.coupon, order.points):
            yield "is confirmed, but its coupon or points were not taken as it was priced"
    else:
        yield from (f"is cancelled, but {held}" for held in _held(snapshot))


def _held(snapshot: OrderSnapshot) -> Iterator[str]:
    stock, payment, shipment = snapshot.stock, snapshot.payment, snapshot.shipment
    if stock and stock.state == "done":
        yield "stock is still held for it"
    if any(_benefits(snapshot)):
        yield "its coupon or points were not given back"
    if payment and (balance := payment.balance).in_full.owed:
        paid, back = (money.plain(n, payment.currency) for n in (balance.charged, balance.back))
        yield f"{paid} was charged and {back} refunded"
    if payment and not (payment.charged or payment.void):
        yield "its payment can still be paid"
    if shipment and shipment.status not in ("cancelled", "refused"):
        yield f"its shipment is {shipment.status}"


def _benefits(snapshot: OrderSnapshot) -> tuple[str, int]:
    return (snapshot.benefits.coupon, snapshot.benefits.points) if snapshot.benefits else ("", 0)


def _payment_faults(snapshot: OrderSnapshot, order: Summary) -> Iterator[str]:
    payment = snapshot.payment
    charged = (payment.amount, payment.currency) if payment and payment.charged else None
    if charged != ((order.total, order.currency) if order.total else None):
        total = money.plain(order.total, order.currency)
        yield f"is confirmed for {total}, but was charged {money.plain(*charged) if charged else 0}"
    parcel = snapshot.shipment
    stopped_or_gone = parcel and (not parcel.unsent or parcel.status == "on_hold")
    leaving = to_ship(order.items) and not stopped_or_gone
    all_owed = payment and payment.balance.promised == payment.amount
    if all_owed and leaving and not (order.needs_attention or order.return_count):  # or goodwill
        yield "is confirmed and will be shipped, but its money is going back"


def _goods_faults(snapshot: OrderSnapshot, order: Summary, now: datetime) -> Iterator[str]:
    stock, shipment = snapshot.stock, snapshot.shipment
    if not stock or stock.state != "done" or stock.lines != skus.count(order.items):
        yield "is confirmed, but its stock is not held"
    if not to_ship(order.items):
        yield from _unshipped_faults(snapshot, order, now)
    elif not shipment or (shipment.status in ("cancelled", "refused") and shipment.unsent):
        yield "is confirmed, but has no shipment"
    else:
        yield from parcels.faults(snapshot, order, shipment, overdue=now - GRACE)


def _unshipped_faults(snapshot: OrderSnapshot, order: Summary, now: datetime) -> Iterator[str]:
    if snapshot.shipment:
        yield "has nothing to ship, but has a shipment"
    if not order.delivery_status:
        yield "has nothing to ship, but does not count as dispatched"
    if snapshot.stock and not snapshot.stock.dispatched and (order.settled_at or now) < now - GRACE:
        yield "has nothing to ship, but its stock is still reserved"
