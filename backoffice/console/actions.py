"""What an operator can do to orders. Each docstring is shown on the page that confirms it."""

from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from backoffice.console import forms, refund_forms, return_forms, returns
from backoffice.console.address_form import AddressForm
from orders import attention, cancelling, delivery, recovery
from orders.models import Order
from orders.returns import limits, making
from payments.contract import Statement
from shop.admin.base import ReadOnlyAdmin
from shop.admin.operations import On, operation
from shop.errors import Conflict
from shop.values import money
from shop.values.addresses import Address

SETTLE = "orders.settle_order"


class OrderOperations(ReadOnlyAdmin[Order]):
    @operation(
        "Retry now", permission="orders.retry_order", on=On.SELECTION, form=forms.RetryOrdersForm
    )
    def retry(self, orders: QuerySet[Order], *, actor: str, reason: str) -> str:
        """Whatever an order is waiting on is tried at once, and a refund that failed is requested
        again. Nothing is ever charged or refunded twice."""
        ids = list(orders.values_list("id", flat=True))
        if not (count := recovery.retry(ids, actor=actor, reason=reason)):
            raise Conflict("There is nothing to retry.")
        return _tally("Retrying", count, len(ids), "nothing to retry")

    @operation(
        "Cancel and compensate",
        permission="orders.cancel_order",
        on=On.SELECTION,
        form=forms.CancelForm,
    )
    def cancel(self, orders: QuerySet[Order], *, actor: str, reason: str) -> str:
        """The shipment is cancelled, the buyer is refunded, and stock, coupon and points go back.
        This cannot be reversed. An order whose parcel has left stays as it is."""
        selected = orders.count()
        if not (count := cancelling.cancel_all(orders, actor=actor, reason=reason)):
            raise Conflict("There is nothing to cancel: already dispatched, or already cancelled.")
        return _tally("Cancelling", count, selected, "dispatched or cancelled already")

    @operation("Take over refund", permission=SETTLE, form=refund_forms.TakeOverForm)
    def take_over(self, order: Order, *, amount: int, actor: str, reason: str) -> str:
        """Step 1 of 2 of a refund by hand. Automatic attempts stop, provided that the gateway shows
        none of it paid, pending or disputed. Do not pay the buyer until this has succeeded."""
        recovery.take_over_refund(order, amount=amount, actor=actor, reason=reason)
        shown = money.display(amount, order.currency)
        return f"The refund is yours. Pay the buyer {shown}, then record it."

    @operation("Record refund", permission=SETTLE, form=refund_forms.RecordForm)
    def record(self, order: Order, **fields: Any) -> str:
        """Step 2 of 2 of a refund by hand. The refund counts as paid."""
        amount = recovery.record_refund(order, **fields)
        return f"The refund of {money.display(amount, order.currency)} is recorded."

    @operation("Hand refund back", permission=SETTLE, form=refund_forms.HandBackForm)
    def hand_back(self, order: Order, **fields: Any) -> str:
        """The gateway will be asked to refund whatever the buyer is still owed."""
        amount = recovery.hand_back_refund(order, **fields)
        return f"The refund of {money.display(amount, order.currency)} is handed back."

    @operation("Refund a return", permission=returns.RETURN, form=return_forms.ReturnForm)
    def accept_return(self, order: Order, *, key: UUID, **fields: Any) -> str:
        """Choose units that have come back, or that will not be sent. With only an amount, it is a
        goodwill refund. It goes through the gateway, and cannot be reversed."""
        return returns.accepted(making.make(order, key=str(key), **fields)[0])

    @operation("Correct address", permission="orders.readdress_order", form=AddressForm)
    def readdress(self, order: Order, *, address: Address, actor: str) -> str:
        """Possible until the first parcel leaves. Its labels are voided, and the buyer is told."""
        delivery.correct_address(order, address, actor=actor)
        return "The address is corrected. Throw away any slip or label that has the old one."

    @operation("Dismiss flag", permission="orders.retry_order", form=forms.DismissForm)
    def dismiss(self, order: Order, *, causes: list[str], actor: str, reason: str) -> str:
        """It no longer asks for attention. No money moves, and a parcel on hold stays so."""
        attention.dismiss(order, causes, actor=actor, reason=reason)
        return f"The flag{pluralize(causes, ' is,s are')} dismissed."


def _tally(doing: str, count: int, selected: int, why_not: str) -> str:
    left = f" Left alone ({why_not}): {selected - count:,}." if count < selected else ""
    return f"{doing} {count:,} order{pluralize(count)}.{left}"


def applicable(order: Order, payment: Statement | None) -> dict[str, object]:
    """Which buttons the order's page shows. Each operation checks again, under its lock."""
    by_hand, owed = payment and payment.taken_over, payment and payment.balance.owed
    stuck = owed and (order.undoing or order.needs_attention)
    still_here = not (order.called_off or order.cancel_requested or order.delivery_status)
    return {
        "retry": not by_hand and (order.due_at or stuck),
        "cancel": still_here,
        "readdress": still_here and order.ships,
        "take_over": not by_hand and stuck,
        "record": by_hand or (payment and payment.handed_back),
        "hand_back": by_hand,
        "accept_return": not limits.objection(order),
        "dismiss": attention.dismissable(order),
    }


def advice(order: Order, payment: Statement | None) -> str:
    owed = payment.balance.owed if payment else 0
    shown = money.display(owed, order.currency)
    if payment and (by_hand := payment.taken_over):
        amount = money.display(by_hand.amount, order.currency)
        taken = f"{by_hand.actor} has taken over a refund of {amount}"
        if by_hand.amount > owed:
            return (
                f"Do not pay: {taken}, but the buyer is now owed {shown}. "
                "Hand it back or, if it has been paid already, record it."
            )
        return (
            f"{taken}, so the gateway will not pay it. "
            "Nobody else should pay it either. Once it is paid, record it."
        )
    if not order.needs_attention:
        return ""
    if payment and payment.balance.payable:
        return (
            f"The buyer is owed {shown}. Retry if the cause has "
            "passed. To pay another way, take the refund over first."
        )
    if attention.dismissable(order):
        return "Deal with this at the gateway or with the buyer, then dismiss the flag."
    return "Attempts go on by themselves. Once you have fixed the cause, retry to save the wait."
