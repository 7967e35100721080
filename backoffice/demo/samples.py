"""Sample orders. They go through the real checkout, and leave LAPTOP, MOUSE and CABLE alone."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from orders.checkout import requests
from orders.models import Order, Status
from orders.placing import Purchase, place, placed_by
from orders.pricing import Item
from orders.returns import limits, making
from shipping import contract as shipping
from shop.background.trigger import draining
from shop.errors import Conflict
from shop.values.addresses import Address

CALLER = "demo"
NUDGE_EVERY_SECONDS, MOST_NUDGES = 0.25, 480


@dataclass(frozen=True, slots=True)
class Sample:
    name: str
    items: dict[str, int]
    payment_method: str = "pm_ok"
    street: str = "1 Main St"


DELIVERED = Sample("Ada", {"MONITOR": 1, "DOCK": 1})
DISPATCHED = Sample("Bruno", {"KEYBOARD": 1, "STAND": 2})
STUCK = Sample("Hana", {"HEADPHONES": 1}, "pm_refund_fails", street="REFUSE")
SAMPLES = [
    DELIVERED,
    DISPATCHED,
    Sample("Chen", {"BACKPACK": 1}),
    Sample("Dara", {"LAMP": 2}, "pm_lost_reply"),
    Sample("Emeka", {"WEBCAM": 1}, "pm_declined"),
    Sample("Freya", {"DRIVE": 1}),
    Sample("Goran", {"STAND": 1}, street="REFUSE"),
    STUCK,
    Sample("Ines", {"KEYBOARD": 1}, "pm_3ds"),
]


def loaded() -> bool:
    return placed_by(CALLER).count() >= len(SAMPLES)


def load() -> None:
    """Each has a key, so a second load adds nothing."""
    orders = {sample.name: _place(sample, key=sample.name) for sample in SAMPLES}
    nudges = _nudges(orders)

    draining("samples", lambda: next(nudges, False), delay=NUDGE_EVERY_SECONDS).notify()


def place_one() -> Order:
    return _place(Sample("Visitor", {"STAND": 1}))


def _place(sample: Sample, *, key: str = "") -> Order:
    purchase = Purchase(
        items=tuple(Item(sku, quantity) for sku, quantity in sample.items.items()),
        email=f"{sample.name.lower()}@example.com",
        address=Address(
            name=f"{sample.name} Example",
            line1=sample.street,
            city="Austin",
            region="TX",
            postal_code="78701",
            country="US",
        ),
        payment_method=sample.payment_method,
    )
    return place(purchase, caller=CALLER, key=key)[0]


def _nudges(orders: dict[str, Order]) -> Iterator[bool]:
    """Play the warehouse, and hurry the failing refund through its retries. Yields to wait."""
    delivered, dispatched, stuck = (orders[each.name] for each in (DELIVERED, DISPATCHED, STUCK))
    for _ in range(MOST_NUDGES):
        with suppress(Conflict):  # not ready yet
            shipping.dispatch(delivered.id, tracking_number="DEMO-0001", actor=CALLER)
            first = {"KEYBOARD": 1}
            shipping.dispatch(dispatched.id, tracking_number="DEMO-0002", units=first, actor=CALLER)
            shipping.request_label(dispatched.id, key="the rest", actor=CALLER)
        for order in (delivered, dispatched, stuck):
            order.refresh_from_db()
        if stuck.status == Status.COMPENSATING and not stuck.needs_attention:
            requests.wake([stuck.id])
        if delivered.delivery_status and dispatched.delivery_status and stuck.needs_attention:
            with suppress(Conflict):
                shipping.deliver(delivered.id)
            with suppress(Conflict):  # the shop takes no requests
                unwanted = [limits.Item("DOCK", 1)]
                making.request(delivered, unwanted, reason="It does not fit my desk.", key=CALLER)
            return
        yield True
