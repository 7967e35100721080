"""What a visitor may not overdo: guessing coupons, trying cards, holding stock, and prompting.

Cookies can be dropped, so limits bind the visitor's network too. Many honest buyers can share
one, so its limits are wider, and a visitor who keeps their cookies is stopped well before them.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import timedelta
from uuid import uuid4

from django.conf import settings
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from catalog import contract as catalog
from orders.models import Order, Status
from orders.placing import Purchase, placed_by
from orders.pricing import Basket
from shop.db import bulk, clock
from shop.errors import Conflict
from shop.models import Alert, Tally
from storefront.progress import is_paid
from storefront.review import Review, review
from storefront.visitors import Visitor


@dataclass(frozen=True, slots=True)
class Hourly:
    visitor: int
    network: int

    def counters(self, what: str, of: Visitor) -> dict[str, int]:
        return {f"{what}:{of.id}": self.visitor, f"{what}:{of.network}": self.network}


OPEN = (Status.PENDING.value, Status.RESERVED.value)

HOUR, MINUTE = timedelta(hours=1), timedelta(minutes=1)
WRONG_CODES = Hourly(visitor=15, network=100)
COUPON_EMAILS = Hourly(visitor=10, network=100)
# Checkouts that ended so. A network is allowed one more for each order that it has paid for.
DECLINED, DECLINES = ["payment_declined"], Hourly(visitor=8, network=25)
ABANDONED, ABANDONMENTS = ["payment_expired", "cancelled_on_request"], Hourly(20, 100)
PROMPTS_A_MINUTE = 5  # for one order. Past that, the gateway's own news or the next poll tells.


class OverLimit(Conflict):
    code = "over_limit"


def review_unless_guessing(visitor: Visitor, basket: Basket) -> Review:
    """Past the limit no code is looked up, except one that has already worked for this visitor."""
    if not basket.coupon:
        return review(visitor, basket)
    if basket.email and not _may_ask_about(visitor, basket.email):
        basket = replace(basket, email="")  # which leaves the limit for each buyer to the saga
    code, right = _digest(basket.coupon), f"right codes:{visitor.id}"
    if code in Tally.items([right])[right]:
        return review(visitor, basket)
    wrong = WRONG_CODES.counters("wrong codes", visitor)
    if not Tally.admit(code, wrong, lasts=HOUR):
        rest = review(visitor, replace(basket, coupon=""))
        why = _("Too many codes have been tried. Try again in an hour, or go without.")
        return replace(rest, refused={"coupon": why} | rest.refused, throttled=True)
    priced = review(visitor, basket)
    if "coupon" not in priced.refused:
        Tally.remove(code, wrong)
        Tally.add(code, [right], lasts=HOUR)
    return priced


def _may_ask_about(visitor: Visitor, email: str) -> bool:
    """To say that an address has used a coupon is to say that its owner shops here."""
    return Tally.admit(_digest(email), COUPON_EMAILS.counters("emails", visitor), lasts=HOUR)


def _digest(typed: str) -> str:
    return salted_hmac("storefront.coupon", typed.upper(), algorithm="sha256").hexdigest()


def may_prompt_gateway(order: Order) -> bool:
    return Tally.admit(uuid4().hex, {f"prompts:{order.id}": PROMPTS_A_MINUTE}, lasts=MINUTE)


def require_few_failures(visitor: Visitor) -> None:
    """Each checkout is a fresh payment page, on which a stolen card can be tried."""
    lately = Order.objects.filter(network=visitor.network, created_at__gt=clock.now() - HOUR)
    lately = lately.exclude(network="")  # as its index does
    paid = lately.filter(reason_code="", status=Status.CONFIRMED)
    ended = lately.filter(reason_code__in=[*DECLINED, *ABANDONED])
    failures = list(ended.values_list("reason_code", "caller"))

    def too_many(reasons: Collection[str], most: Hourly) -> bool:
        callers = [caller for reason, caller in failures if reason in reasons]
        if callers.count(visitor.caller) >= most.visitor:
            return True
        return (
            len(callers) >= most.network
            and len(callers) >= most.network + paid.count()
            and not placed_by(visitor.caller).filter(status=Status.CONFIRMED).exists()
        )

    if too_many(DECLINED, DECLINES):
        _alert(visitor, ended.filter(reason_code__in=DECLINED))
        raise OverLimit(_("Too many payments have been declined. Try again in an hour."))
    if too_many(ABANDONED, ABANDONMENTS):
        raise OverLimit(_("Too many checkouts have been left unpaid. Try again in an hour."))


def _alert(visitor: Visitor, declined: QuerySet[Order]) -> None:
    if Tally.admit(uuid4().hex, {f"alerts:{visitor.network}": 1}, lasts=HOUR):
        numbers = sorted(declined.values_list("number", flat=True))
        message = (
            f"Someone may be testing stolen cards: {len(numbers)} checkouts from one network were "
            f"declined within an hour, most recently order {numbers[-1]}. More are being refused."
        )
        Alert.about("card_testing", [message])


def require_room(visitor: Visitor, purchase: Purchase, *, key: str) -> None:
    """For this purchase, beside the network's other unpaid checkouts."""
    # Few orders are unpaid, so the index of statuses serves better than the network's.
    nearby = bulk.select(
        Order, "WHERE status IN (%s, %s) AND network = %s", [*OPEN, visitor.network]
    )
    rest = (each for each in nearby if (each.caller, each.idempotency_key) != (visitor.caller, key))
    others = [order for order in rest if is_open(order) and not is_paid(order)]
    if len(others) >= settings.SHOP_UNPAID_CHECKOUTS:
        message = _(
            "Too many checkouts from your network are waiting to be paid (the limit is %d). "
            "Pay for or cancel one of them, or try again later."
        )
        raise OverLimit(message % settings.SHOP_UNPAID_CHECKOUTS)
    held = sum((Counter(order.units) for order in others), Counter())
    for item in purchase.items:
        if held[item.sku] + item.quantity > settings.SHOP_CHECKOUT_UNITS:
            offer = catalog.offers([item.sku]).get(item.sku)
            message = _(
                "Unpaid checkouts from your network can hold at most %(most)d of %(name)s. "
                "Order fewer, pay for or cancel one of them, or try again later."
            )
            name = offer.name if offer else item.sku
            raise OverLimit(message % {"most": settings.SHOP_CHECKOUT_UNITS, "name": name})


def is_open(order: Order) -> bool:
    """It has yet to get past its payment, and nobody has called it off."""
    return order.status in OPEN and not order.cancel_requested
