"""What a buyer is told about each event, and when it is better to say nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any

from orders import reasons
from orders.models import Order, Status
from orders.notifications import parcels, returns
from payments import contract as payments
from shop.events.event import Event
from shop.values import money

TYPES = {"order.confirmed", "order.cancelled", "payment.refunded"}
TYPES |= {"payment.processing", "payment.recalled"}
TYPES |= parcels.TYPES | returns.TYPES

# The buyer may have left the page by then, believing that the order had gone through.
SURPRISES = {"shipping_refused", "service_unavailable"}
BANKS_ARE_SLOW = "It can take up to ten working days to reach your account."


@dataclass(frozen=True, slots=True)
class Letter:
    subject: str
    paragraphs: list[str]
    with_items: bool = False
    with_prices: bool = False
    items: Sequence[Mapping[str, Any]] = ()  # in place of all the order's


def about(event: Event, order: Order, payment: payments.Holding | None) -> Letter | None:
    """Mail can be late, so this goes by how the order stands now."""
    match event.type:
        case "order.confirmed" if order.status == Status.CONFIRMED:
            return _confirmation(order)
        case "order.cancelled" if not _was_only_an_attempt(order, payment):
            return _cancellation(order, payment)
        case "payment.processing" if order.step == "charge" and not order.called_off:
            return _processing(order)
        case "payment.recalled" if not order.settled:
            return _recall(order)
        case "payment.refunded":
            return _refund(order, event)
        case type if type in parcels.TYPES and (news := parcels.words(event, order)):
            subject, paragraphs, lines = news
            return Letter(subject, paragraphs, with_items=bool(lines), items=lines)
        case type if type in returns.TYPES and (words := returns.words(event, order)):
            return Letter(*words)
    return None


def _was_only_an_attempt(order: Order, payment: payments.Holding | None) -> bool:
    """A storefront buyer who was refused on the page, tried again or walked away, and never paid.

    "Your order is cancelled" would read as if it were about the attempt that did succeed.
    """
    if not order.caller.startswith("visitor:") or order.reason_code in SURPRISES:
        return False
    if order.total == 0:  # nothing to wait for, so a request to cancel came after it was confirmed
        return order.reason_code != "cancelled_on_request"
    return not (payment and (payment.charged or payment.was_slow))


def _confirmation(order: Order) -> Letter:
    total = money.display(order.total, order.currency)
    paid = f"You have been charged {total}." if order.total else "There was nothing to pay."
    more = "We will write again when it is dispatched." if order.ships else ""
    return Letter(
        f"Order {order.number} is confirmed",
        [f"Thank you for your order. {paid} {more}".strip()],
        with_items=True,
        with_prices=True,
    )


def _processing(order: Order) -> Letter:
    total = money.display(order.total, order.currency)
    return Letter(
        f"Order {order.number} is waiting for your payment to clear",
        [
            f"Thank you for your order. Your payment of {total} can take several days to reach us.",
            "Your items are reserved until then, and we will write again as soon as we know.",
        ],
        with_items=True,
        with_prices=True,
    )


def _recall(order: Order) -> Letter:
    refund = "Your payment was already on its way. If it reaches us, we will refund it in full."
    subject = f"Order {order.number} is being cancelled"
    return Letter(subject, [str(reasons.of(order).explanation), refund], with_items=True)


def _cancellation(order: Order, payment: payments.Holding | None) -> Letter:
    why = f"Your order is cancelled. {reasons.of(order).explanation}"
    paid = "You have not been charged for this order."
    if payment and payment.charged:
        paid = _settlement(payment.balance.in_full, order.currency)
    return Letter(f"Order {order.number} is cancelled", [why, paid], with_items=True)


def _settlement(balance: payments.Balance, currency: str) -> str:
    show = partial(money.display, currency=currency)
    charged = f"You were charged {show(balance.charged)}"
    bank = f" Your bank has taken back {show(balance.withdrawn)} for you." * bool(balance.withdrawn)
    if balance.owed:
        return f"{charged}, and we still owe you {show(balance.owed)}.{bank} Our staff know."
    if not balance.refunded:
        return f"{charged}.{bank} That leaves nothing for us to refund."
    how_much = show(balance.refunded) if bank else "all of it"
    return f"{charged}, and we have refunded {how_much}. {BANKS_ARE_SLOW}{bank}"


def _refund(order: Order, event: Event) -> Letter:
    minor = money.to_minor(Decimal(event.data["amount"]), order.currency)
    amount = money.display(minor, order.currency)
    if event.data["kind"] == "by_hand":
        how = f"Our staff have refunded {amount} to you directly, not through your first payment."
    else:
        how = f"We have refunded {amount} to the payment method that you used."
    return Letter(f"Refund of {amount} for order {order.number}", [f"{how} {BANKS_ARE_SLOW}"])
