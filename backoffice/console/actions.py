"""What an operator can do to orders. Each docstring is shown on the page that confirms it."""

from typing import Any

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from backoffice.console import forms
from orders import cancelling, recovery
from orders.models import Order
from payments.contract import Statement
from shop.admin.base import ReadOnlyAdmin
from shop.admin.operations import On, operation
from shop.errors import Conflict
from shop.values import money


class OrderOperations(ReadOnlyAdmin[Order]):
    @operation("Retry now", permission="orders.retry_order", on=On.SELECTION, form=forms.RetryForm)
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

    @operation("Take over refund", permission="orders.settle_order", form=forms.TakeOverForm)
    def take_over(self, order: Order, *, actor: str, reason: str) -> str:
        """Step 1 of 2 of a refund by hand. Automatic attempts stop, provided that the gateway shows
        no refund paid, pending or unresolved. Do not pay the buyer until this has succeeded."""
        amount = money.display(
            recovery.take_over_refund(order, actor=actor, reason=reason), order.currency
        )
        return f"The refund is yours. Pay the buyer {amount}, then record it."

    @operation("Record refund", permission="orders.settle_order", form=forms.RecordForm)
    def record(self, order: Order, *, actor: str, reason: str) -> str:
        """Step 2 of 2 of a refund by hand. The refund counts as paid, and the order settles."""
        recovery.record_refund(order, actor=actor, reason=reason)
        return "The refund is recorded."

    @operation("Hand refund back", permission="orders.settle_order")
    def hand_back(self, order: Order, *, actor: str, reason: str) -> str:
        """Only if nobody has paid the buyer by hand: the gateway will be asked to refund again."""
        recovery.hand_back_refund(order, actor=actor, reason=reason)
        return "The refund is back with the gateway."

    @operation("Refund a return", permission="orders.return_order", form=forms.ReturnForm)
    def accept_return(self, order: Order, **fields: Any) -> str:
        """Refunds part or all of a dispatched order through the gateway."""
        new = recovery.accept_return(order, **fields)
        return "The return is recorded." if new else "This return was already recorded."

    @operation("Dismiss flag", permission="orders.retry_order")
    def dismiss(self, order: Order, *, actor: str, reason: str) -> str:
        """The order stops needing attention. Nothing else changes."""
        recovery.dismiss(order, actor=actor, reason=reason)
        return "The flag is dismissed."


def _tally(doing: str, count: int, selected: int, why_not: str) -> str:
    left = f" Left alone ({why_not}): {selected - count:,}." if count < selected else ""
    return f"{doing} {count:,} order{pluralize(count)}.{left}"


def unpaid(payment: Statement | None) -> int:
    return max(payment.owed - payment.refunded, 0) if payment else 0


def applicable(order: Order, payment: Statement | None) -> dict[str, object]:
    """Which buttons the order's page shows. Each operation checks again, under its lock."""
    by_hand = forms.taken_over(payment)
    flagged = order.causes.filter(flagged=True).exists()
    return {
        "retry": not by_hand and (order.due_at or (flagged and unpaid(payment))),
        "cancel": not (order.called_off or order.cancel_requested or order.delivery_status),
        "take_over": not by_hand and unpaid(payment) and (order.undoing or flagged),
        "record": by_hand,
        "hand_back": by_hand,
        "accept_return": order.delivery_status,
        "dismiss": flagged and not unpaid(payment),
    }


def advice(order: Order, payment: Statement | None) -> str:
    if by_hand := forms.taken_over(payment):
        amount = money.display(by_hand.amount, order.currency)
        return (
            f"{by_hand.actor} has taken over a refund of {amount}, so the gateway will not pay it. "
            "Nobody else should pay it either. Once it is paid, record it."
        )
    if not order.needs_attention:
        return ""
    if owed := unpaid(payment):
        return (
            f"The buyer is owed {money.display(owed, order.currency)}. Retry if the cause has "
            "passed. To pay another way, take the refund over first."
        )
    if order.causes.filter(flagged=True).exists():
        return "Deal with this at the gateway or with the buyer, then dismiss the flag."
    return "Attempts go on by themselves. Once you have fixed the cause, retry to save the wait."
