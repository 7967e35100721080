"""A visitor's tries at paying: one at a time, and few enough that they cannot corner the stock."""

from orders.cancelling import cancel
from orders.checkout import requests
from orders.models import Order
from orders.placing import Purchase, place
from orders.waiting import wait_for
from shop.db import bulk, clock
from storefront import limits
from storefront.progress import is_paid
from storefront.visitors import Visitor

# How long a page waits for the saga. After that it shows how far the order has got.
PATIENCE_SECONDS = 3


def paid_with(visitor: Visitor, form_key: str) -> Order | None:
    """The order that this very form has already bought, though the cart has moved on since."""
    return next(filter(is_paid, visitor.orders_from(f"{form_key}:")), None)


def attempt(visitor: Visitor, purchase: Purchase, *, form_key: str) -> Order:
    """The order to pay for: the open one if it is for the same purchase, or else a new one."""
    # A form that is edited after Back asks for something else, so it must not be a replay. Nor
    # must one that is sent again after its order has come to nothing.
    asked = f"{form_key}:{purchase.fingerprint}"
    tries = visitor.orders_from(asked)
    alive = (each for each in tries if not (each.called_off or each.cancel_requested))
    order = next(alive, None) or _resume_or_cancel(visitor, purchase)
    order = order or _place_within_limits(visitor, purchase, f"{asked}:{len(tries)}")
    visitor.follow(order)
    return order


def ask_gateway(order: Order) -> Order:
    """The buyer may have just paid. Only the gateway can say, so have the saga ask it now."""
    if not order.action_url:
        return order
    requests.wake([order.id])
    return once_acted_on(order)


def once_acted_on(order: Order) -> Order:
    """The order after the saga has dealt with the request that was just made of it."""
    (order,) = bulk.fetch(Order, [order.pk])
    return wait_for(order, PATIENCE_SECONDS, until=_is_resting)


def _is_resting(order: Order) -> bool:
    """The saga has done all that it can for now."""
    return not order.token and (order.due_at is None or order.due_at > clock.now())


def _resume_or_cancel(visitor: Visitor, purchase: Purchase) -> Order | None:
    for order in filter(limits.is_open, visitor.unsettled()):
        if is_paid(order):  # an earlier purchase, which the buyer's bank has yet to clear
            continue
        if order.fingerprint == purchase.fingerprint:
            return order
        if is_paid(order := ask_gateway(order)):
            return order
        cancel(order, actor=order.caller, reason="Replaced by a new checkout.")
        once_acted_on(order)  # mostly at once, which spares the new one its wait
    return None


def _place_within_limits(visitor: Visitor, purchase: Purchase, key: str) -> Order:
    limits.require_few_failures(visitor)
    limits.require_room(visitor, purchase, key=key)
    # It may need the very units, or the coupon, that these have yet to give back.
    after = [each.id for each in visitor.unbought() if each.called_off or each.cancel_requested]
    order, new = place(
        purchase, caller=visitor.caller, key=key, network=visitor.network, after=after
    )
    try:
        if new:  # checkouts sent together all pass the first look, but the last sees the rest
            limits.require_room(visitor, purchase, key=key)
    except limits.OverLimit:
        cancel(order, actor=order.caller, reason="One network's unpaid checkouts hold too much.")
        raise
    return order
