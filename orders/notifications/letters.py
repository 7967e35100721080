"""What a buyer is told about each event, and when it is better to say nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from orders import reasons
from orders.models import Order, Status
from orders.notifications import parcels, returns
from payments import contract as payments
from shop.events.event import Event
from shop.models import Tally
from shop.values import money

DELAYS = {"order.needs_attention", "payment.refund_failed", "payment.refund_started"}
TYPES = {"order.confirmed", "order.cancelled", "payment.refunded"}
TYPES |= {"payment.processing", "payment.recalled"}
TYPES |= DELAYS | parcels.TYPES | returns.TYPES

# The buyer may have left the page by then, believing that the order had gone through.
SURPRISES = {"shipping_refused", "service_unavailable"}
BANKS_ARE_SLOW = gettext_lazy("It can take up to ten working days to reach your account.")
TOLD_FOR = timedelta(days=90)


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
        case type if type in DELAYS and order.status == Status.COMPENSATING:
            return _delay(event, order, payment)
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
    thanks = _sentences(
        _("Thank you for your order."),
        _("You have been charged %s.") % total if order.total else _("There was nothing to pay."),
        _("We will write again when it is dispatched.") * order.ships,
    )
    subject = _("Order %s is confirmed") % order.number
    return Letter(subject, [thanks], with_items=True, with_prices=True)


def _processing(order: Order) -> Letter:
    total = money.display(order.total, order.currency)
    slow = _("Your payment of %s can take several days to reach us.") % total
    return Letter(
        _("Order %s is waiting for your payment to clear") % order.number,
        [
            _sentences(_("Thank you for your order."), slow),
            _("Your items are reserved until then, and we will write again as soon as we know."),
        ],
        with_items=True,
        with_prices=True,
    )


def _recall(order: Order) -> Letter:
    refund = _("Your payment was already on its way. If it reaches us, we will refund it in full.")
    subject = _("Order %s is being cancelled") % order.number
    return Letter(subject, [str(reasons.of(order).explanation), refund], with_items=True)


def _cancellation(order: Order, payment: payments.Holding | None) -> Letter:
    paid = _("You have not been charged for this order.")
    if payment and payment.charged:
        paid = _settlement(payment.balance.in_full, order.currency)
    return Letter(_("Order %s is cancelled") % order.number, [_why(order), paid], with_items=True)


def _delay(event: Event, order: Order, payment: payments.Holding | None) -> Letter | None:
    """A cancellation's own letter waits for the refund, so one that is stuck must be told apart.

    Many events can tell of one delay. The first keeps its turn, also if it has to be retried.
    """
    owed = payment.balance.in_full.owed if payment else 0
    if not (owed and Tally.admit(event.id.hex, {f"delays:{order.id}": 1}, lasts=TOLD_FOR)):
        return None
    coming = _(
        "We owe you %s. The refund is taking longer than usual, but it is coming, and you need do "
        "nothing. We will write again when it is paid."
    )
    return Letter(
        _("Order %s is cancelled, and your refund is coming") % order.number,
        [_why(order), coming % money.display(owed, order.currency)],
        with_items=True,
    )


def _why(order: Order) -> str:
    return _sentences(_("Your order is cancelled."), str(reasons.of(order).explanation))


def _settlement(balance: payments.Balance, currency: str) -> str:
    bank = _("Your bank has taken back %(withdrawn)s for you.") * bool(balance.withdrawn)
    if balance.owed:
        words = [_("You were charged %(charged)s, and we still owe you %(owed)s."), bank]
        words.append(_("Our staff know."))
    elif not balance.refunded:
        words = [_("You were charged %(charged)s."), bank]
        words.append(_("That leaves nothing for us to refund."))
    elif bank:
        words = [_("You were charged %(charged)s, and we have refunded %(refunded)s.")]
        words += [str(BANKS_ARE_SLOW), bank]
    else:
        words = [_("You were charged %(charged)s, and we have refunded all of it.")]
        words.append(str(BANKS_ARE_SLOW))
    names = ("charged", "owed", "refunded", "withdrawn")
    return _sentences(*words) % {n: money.display(getattr(balance, n), currency) for n in names}


def _refund(order: Order, event: Event) -> Letter:
    minor = money.to_minor(Decimal(event.data["amount"]), order.currency)
    amount = money.display(minor, order.currency)
    if event.data["kind"] == "by_hand":
        how = _("Our staff have refunded %s to you directly, not through your first payment.")
    else:
        how = _("We have refunded %s to the payment method that you used.")
    subject = _("Refund of %(amount)s for order %(order)s")
    facts = {"amount": amount, "order": order.number}
    return Letter(subject % facts, [_sentences(how % amount, str(BANKS_ARE_SLOW))])


def _sentences(*each: str) -> str:
    return " ".join(filter(None, each))
