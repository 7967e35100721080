"""What the tests of shipping do and look at, over and over."""

from uuid import uuid4

from shipping import contract as shipping
from shipping.models import OutboxEvent
from shop.values.skus import as_items


def url(order, rest=""):
    return f"/api/shipments/{order.id}/{rest}"


def dispatch(api, order, number="T1", **units):
    items = {"items": as_items(units)} if units else {}
    return api.post(url(order, "dispatch/"), {"tracking_number": number, **items})


def withdraw(order, return_id=None, **units):
    return_id = return_id or uuid4()
    return shipping.withdraw_units([shipping.Withdraw(return_id, order.id, units)])[return_id]


def shipment(order):
    return next(shipping.holdings([order.id]))


def published(type):
    return [event.data for event in OutboxEvent.objects.filter(type=type)]


def later(world):
    """The audit's findings, once every event has had its time."""
    world.run()
    world.clock.shift(3600)
    return world.findings()


def ask_for_label(api, order, key="", **units):
    body = {"items": as_items(units)} if units else {}
    return api.post(url(order, "labels/"), body, headers={"Idempotency-Key": key})


def buy_label(world, api, order, **units):
    """As the API shows it, once its saga has gone as far as it can without time passing."""
    where = ask_for_label(api, order, **units).headers["Location"]
    world.run()
    return api.get(where).json()


def statuses(order):
    return [label.status for label in shipping.label_holdings([order.id])]


def correct(api, order, **changes):
    return api.put(f"/api/orders/{order.id}/address/", order.address | changes)
