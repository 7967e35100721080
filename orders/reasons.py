"""Why an order was cancelled: each code, as staff see it and as its buyer is told."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from orders.models import Order
from shop import language, plugins


@dataclass(frozen=True, slots=True)
class Reason:
    label: str
    headline: StrOrPromise
    explanation: StrOrPromise
    quotes: str = ""  # the step whose own refusal may be shown to buyers, and says more
    remedy: Literal["cart", "checkout", ""] = ""  # the page from which another try can work


CANCELLED = _("Order cancelled")
UNEXPLAINED = Reason("", CANCELLED, _("We are sorry, but we cannot accept this order."))

BUILT_IN = {
    "out_of_stock": Reason(
        "Out of stock",
        _("Sorry, we do not have enough in stock"),
        _("Something in it was out of stock."),
        quotes="reserve_stock",
        remedy="cart",
    ),
    "coupon_refused": Reason(
        "Coupon refused",
        _("Your coupon could not be used"),
        _("Its coupon could no longer be used."),
        quotes="redeem_coupon",
        remedy="checkout",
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
        remedy="checkout",
    ),
    "payment_expired": Reason(
        "Payment expired",
        _("The time to pay ran out"),
        _("It was not paid in time, so its items are back on sale."),
        remedy="checkout",
    ),
    "shipping_refused": Reason(
        "Shipping refused",
        _("We cannot deliver this order"),
        _("We could not ship it to the address that you gave. Please check the address."),
        remedy="checkout",
    ),
    "service_unavailable": Reason(
        "Service unavailable",
        _("We could not complete your order"),
        _("A fault on our side stopped us from completing it. Please try again later."),
        remedy="checkout",
    ),
    "cancelled_on_request": Reason(
        "Cancelled on request",
        CANCELLED,
        _("This was done at your request, or by our staff. Nothing will be sent."),
    ),
}

# A refusal is stored in English, for staff. These are the sentences of ours and of Stripe's that
# one may hold, each with what it means to its buyer.
RETOLD = {
    r"Not enough (?P<sku>.+?): \d+ wanted, 0 available\.": _("%(name)s is sold out."),
    r"Not enough (?P<sku>.+?): \d+ wanted, (?P<left>\d+) available\.": _(
        "We have only %(left)s of %(name)s left."
    ),
    r"The coupon .+ has no uses left\.": _("This coupon has been used up."),
    r"This customer has used .+ already\.": _("You have already used this coupon."),
    r"Not enough points: \d+ wanted, (?P<left>\d+) available\.": _(
        "Your balance of points is only %(left)s."
    ),
    r"The total, .+, is below the minimum for a card payment\.": _(
        "The total is below the minimum for a card payment."
    ),
    r"The total, .+, is above the maximum for a card payment\.": _(
        "The total is above the maximum for a card payment."
    ),
    r"The payment method is unknown, or cannot be used\.": _(
        "The payment method is unknown, or cannot be used."
    ),
    r"The payment provider does not accept this e-mail address\.": _(
        "The payment provider does not accept this e-mail address."
    ),
    r"The card was declined\.": _("The card was declined."),
    r"Your card has insufficient funds\.": _("Your card has insufficient funds."),
    r"Your card has expired\.": _("Your card has expired."),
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
    if not reason.quotes or reason.quotes != order.stopped_at:
        return str(reason.explanation)
    as_it_is = order.reason if language.locale().language == "en" else ""
    return _retold(order) or as_it_is or str(reason.explanation)


def _retold(order: Order) -> str:
    names = order.item_names
    sentences = []
    for stored in re.split(r"(?<= available\.) ", order.reason):  # a shortage has one for each SKU
        for pattern, words in RETOLD.items():
            if found := re.fullmatch(pattern, stored):
                facts = found.groupdict()
                sentences.append(words % (facts | {"name": names.get(facts.get("sku", ""))}))
                break
    return " ".join(sentences)


def _in_words(code: str) -> str:
    return code.replace("_", " ").capitalize()
