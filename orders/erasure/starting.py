"""Starting an erasure fixes which orders it covers, and closes them to the buyer at once.

An order that comes later is new business, and stays whole. A return or a dispute that comes later
needs nothing that is erased, and runs as it would have.
"""

from dataclasses import asdict
from uuid import UUID

from django.db import IntegrityError, transaction
from django.template.defaultfilters import pluralize
from django.utils.crypto import salted_hmac

from orders.erasing import requests
from orders.erasure import finding
from orders.erasure.obstacles import obstacles
from orders.models import Erasure, JournalEntry, Order, new_secret
from shop.db import bulk, clock
from shop.errors import Conflict
from shop.values.ids import new_id

LISTED = 10


class Unfinished(Conflict):
    code = "erasure_refused"

    def __init__(self, reasons: list[str]) -> None:
        more = [f"And {len(reasons) - LISTED:,} more."] * (len(reasons) > LISTED)
        super().__init__(" ".join(["This buyer cannot be erased yet.", *reasons[:LISTED], *more]))


@transaction.atomic(using="orders")
def erase(email: str, *, actor: str, key: str = "") -> Erasure:
    """Asked again while it runs, or at any time under the same key, it gives the same erasure."""
    keys = [order.pk for order in finding.orders_of(email)]
    # Returns and cancellations take these locks too, so each is either seen or comes after.
    orders = [order for order in bulk.fetch(Order, keys, lock=True) if not order.erased_at]
    id = _id_for(actor, key, email) if key else new_id()
    if earlier := Erasure.objects.filter(id=id).first():
        return earlier
    if not orders and (earlier := _running(email)):
        return earlier
    if reasons := obstacles(orders):
        raise Unfinished(reasons)
    known = asdict(finding.buyer_of(email, orders))
    now = clock.now()  # one instant, by which an order's page finds its erasure
    for order in orders:
        order.erased_at, order.secret = now, new_secret()
    bulk.update(orders, ["erased_at", "secret"])
    noted = {"action": "erase", "outcome": "requested", "actor": actor}
    bulk.insert([JournalEntry(saga_id=order.id, **noted) for order in orders])
    try:
        return requests.start(
            Erasure(id=id, created_at=now, actor=actor, order_count=len(orders), known=known)
        )
    except IntegrityError:  # with no orders to lock, a repeat can get this far
        return Erasure.objects.get(id=id)


def summary(erasure: Erasure) -> str:
    count = erasure.order_count
    return f"{erasure} has started. It covers {count:,} order{pluralize(count)}."


def _id_for(*request: str) -> UUID:
    """Keyed, so that nothing readable is kept of the request."""
    return UUID(bytes=salted_hmac(__name__, repr(request), algorithm="sha256").digest()[:16])


def _running(email: str) -> Erasure | None:
    running = Erasure.objects.filter(due_at__isnull=False)
    return next((each for each in running if each.buyer.addressed_in(email)), None)
