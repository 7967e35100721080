"""Why an order was cancelled: each code, as staff see it and as its buyer is told."""

from dataclasses import dataclass
from functools import cache

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from orders.models import Order
from shop import plugins


@dataclass(frozen=True, slots=True)
class Reason:
    label: str
    headline: StrOrPromise
    explanation: StrOrPromise
    quotes: str = ""  # the step whose own refusal is written for buyers, and says more


CANCELLED = _("Order cancelled")
UNEXPLAINED = Reason("", CANCELLED, _("We are sorry, but we cannot accept this order."))

BUILT_IN = {
    "out_of_stock": Reason(
        "Out of stock",
        _("Sorry, we do not have enough in stock"),
        _("Something in it was out of stock."),
        quotes="reserve_stock",
    ),
    "coupon_refused": Reason(
        "Coupon refused",
        _("Your coupon could not be used"),
        _("Its coupon could no longer be used."),
        quotes="redeem_coupon",
    ),
    "points_refused": Reason(
        "Points refused",
        _("Your points could not be used"),
        _("Its loyalty points could not be spent."),
        quotes="spend_points",
    ),
    "payment_declined": Reason(
        "Payment declined",
        _("Your payment was declined"),
        _("The payment was declined."),
        quotes="charge",
    ),
    "payment_expired": Reason(
        "Payment expired",
        _("The time to pay ran out"),
        _("It was not paid in time, so its items are back on sale."),
    ),
    "shipping_refused": Reason(
        "Shipping refused",
        _("We cannot deliver this order"),
        _("We could not ship it to the address that you gave. Please check the address."),
    ),
    "service_unavailable": Reason(
        "Service unavailable",
        _("We could not complete your order"),
        _("A fault on our side stopped us from completing it. Please try again later."),
    ),
    "cancelled_on_request": Reason(
        "Cancelled on request",
        CANCELLED,
        _("This was done at your request, or by our staff. Nothing will be sent."),
    ),
}


@cache
def known() -> dict[str, Reason]:
    """Shop's own, and those that plugins have worded for buyers."""
    added = {}
    for plugin, code, text in plugins.named("REASONS"):
        if code in BUILT_IN or not isinstance(text, str | Promise):
            raise plugins.BadPlugin(plugin, "REASONS must map its own codes to text for buyers.")
        added[code] = Reason(_in_words(code), CANCELLED, text)  # type: ignore[arg-type]
    return BUILT_IN | added


def label(code: str) -> str:
    return known()[code].label if code in known() else _in_words(code)


def of(order: Order) -> Reason:
    return known().get(order.reason_code, UNEXPLAINED)


def in_detail(order: Order) -> str:
    """For the order's page. Any other step's detail is for staff, whatever code it gave."""
    reason = of(order)
    return order.reason if reason.quotes == order.stopped_at != "" else str(reason.explanation)


def _in_words(code: str) -> str:
    return code.replace("_", " ").capitalize()
