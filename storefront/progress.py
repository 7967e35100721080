"""An order's state in a buyer's words: what is happening, and what has become of the money."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from django.utils.translation import gettext as _

from orders import reasons
from orders.models import Order, Status
from payments import contract as payments
from saga import Awaited
from shop.db import clock
from shop.values import money
from storefront import outages


@dataclass(frozen=True, slots=True)
class Progress:
    headline: str
    explanation: str
    tone: Literal["working", "waiting", "good", "ended"]
    reached: int = 0  # how many of the milestones are behind it
    poll_seconds: int = 0  # 0 once there is nothing more to hear


def milestones(order: Order) -> list[str]:
    of_the_parcel = [_("Dispatched"), _("Delivered")] if order.ships else []
    return [_("Placed"), _("Paid"), _("Confirmed"), *of_the_parcel]


def is_paid(order: Order) -> bool:
    """The buyer has done their part, and nothing has gone wrong since."""
    return order.status in (Status.PAID, Status.CONFIRMED) or _is_clearing(order)


def can_cancel(order: Order) -> bool:
    return not (order.called_off or order.cancel_requested or order.delivery_status)


def progress(order: Order) -> Progress:
    if order.called_off:
        why = str(reasons.of(order).headline), reasons.in_detail(order)
        return Progress(*why, "ended", poll_seconds=0 if order.settled else _pause(order, 2))
    if order.delivery_status and not order.ships:
        return Progress(_("Order confirmed"), _("Thank you. Your order is complete."), "good", 3)
    if order.partly_dispatched or len(order.sent_parcels) > 1:
        return _in_parcels(order)
    if order.delivery_status == Order.Delivery.DELIVERED:
        return Progress(_("Delivered"), _("Your parcel has arrived."), "good", 5)
    if order.delivery_status:
        return Progress(_("On its way"), _("Your parcel has been dispatched."), "good", 4, 60)
    if order.cancel_requested:
        explanation = _("This takes only a moment.")
        if order.ships:
            explanation = _("We will cancel it unless the parcel has already left.")
        return Progress(_("Cancelling your order"), explanation, "working", poll_seconds=1)
    if order.status == Status.CONFIRMED:
        explanation = _("Thank you. The tracking number will be here once it is dispatched.")
        return Progress(_("Order confirmed"), explanation, "good", 3, 15)
    return _before_confirmation(order)


def minutes_to_pay(order: Order) -> int | None:
    with suppress(outages.Away):
        if order.action_url and (
            end := outages.read("payments", lambda: payments.deadline(order.id))
        ):
            return max(0, (end - clock.now()) // timedelta(minutes=1))
    return None


def about_the_money(order: Order) -> str:
    """Was I charged? Will I be refunded? Payments knows; the order only knows what it asked."""
    if not order.total:
        return _("There is nothing to pay for this order.")
    if not (order.settled or order.called_off or order.status == Status.PAID):
        return ""
    try:
        paid = outages.read("payments", lambda: payments.statement(order.id))
    except outages.Away:
        return _("If you were charged, you will be refunded in full.") if order.called_off else ""
    if paid and paid.charged:
        return _about_the_charge(paid.balance.in_full if order.called_off else paid.balance, order)
    if paid and paid.processing:
        return _(
            "Your payment was already on its way. If it reaches us, we will refund it in full."
        )
    if "charge" in order.undos:
        return _("We are stopping the payment. If it went through, you will be refunded in full.")
    return _("You have not been charged.")


def _about_the_charge(balance: payments.Balance, order: Order) -> str:
    if balance.owed:
        words = _("You were charged %(paid)s. We are refunding %(back)s; you need do nothing.")
    elif balance.refunded:
        words = _(
            "You were charged %(paid)s, and we have refunded %(back)s. "
            "Your bank may take a few days to show it."
        )
    else:
        words = _("You paid %(paid)s.")
    if balance.withdrawn:
        words += " " + _("Your bank has taken back %(withdrawn)s for you.")
    amounts = {
        "paid": balance.charged,
        "back": balance.refunded + balance.owed,
        "withdrawn": balance.withdrawn,
    }
    return words % {name: money.display(amount, order.currency) for name, amount in amounts.items()}


def _in_parcels(order: Order) -> Progress:
    if order.partly_dispatched:
        explanation = _("Part of your order has been dispatched. The rest will follow.")
        return Progress(_("Partly dispatched"), explanation, "good", 4, 60)
    if all(parcel["delivered_at"] for parcel in order.sent_parcels):
        return Progress(_("Delivered"), _("All your parcels have arrived."), "good", 5)
    return Progress(_("On its way"), _("All your parcels have been dispatched."), "good", 4, 60)


def _pause(order: Order, seconds: int) -> int:
    """Slower while the saga itself expects nothing soon, as when a bank takes days."""
    far_off = order.due_at and order.due_at > clock.now() + timedelta(minutes=5)
    return 60 if far_off else seconds


def _is_clearing(order: Order) -> bool:
    """The gateway has answered, and it is waiting for a bank rather than for the buyer."""
    return order.step == "charge" and order.awaiting == Awaited.PROVIDER


def _before_confirmation(order: Order) -> Progress:
    if order.action_url and order.failing_since:
        explanation = _("We cannot check on it just now. If you have paid, do not pay again.")
        return Progress(_("Waiting for news of your payment"), explanation, "working", 1, 3)
    if order.action_url:
        explanation = _("Your items are reserved. Pay to complete the order.")
        return Progress(_("Waiting for your payment"), explanation, "waiting", 1, 3)
    if _is_clearing(order):
        explanation = _(
            "Your bank is processing the payment, which can take several days. There is no need "
            "to pay again. Your items are reserved, and we will e-mail you as soon as we know."
        )
        return Progress(_("Payment in progress"), explanation, "working", 1, _pause(order, 5))
    if order.status == Status.PAID:
        explanation = _("We are confirming your order. You can close this page.")
        if order.ships:
            explanation = _("We are arranging delivery. You can close this page.")
        return Progress(_("Payment received"), explanation, "working", 2, 1)
    if order.failing_since:
        explanation = _(
            "This is taking longer than usual. Your order is saved, and we keep trying."
        )
        return Progress(_("Preparing your order"), explanation, "working", 1, 2)
    return Progress(_("Preparing your order"), _("We are reserving your items."), "working", 1, 1)
