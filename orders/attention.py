"""Why an order's money needs an operator.

Events arrive in any order, so none is believed. Each prompts a review, which works every cause out
from the payment's books, raises those that are new and ends those that have gone.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import partial
from uuid import UUID

from django.db import transaction

from orders.checkout import requests
from orders.invoices import crediting
from orders.models import Attention, Dismissal, Order
from payments import contract as payments
from shop.db import bulk
from shop.errors import Conflict
from shop.values import money

PROMPTED_BY = {
    "order.cancelled",
    "payment.dispute_closed",
    "payment.disputed",
    "payment.refund_failed",
    "payment.refund_pending",
    "payment.refunded",
}
# A cause is its kind, a colon, and what tells it from others of that kind.
DEBTS = {"refund", "slow_refund"}  # these end only when the buyer has the money
KINDS = {*DEBTS, "dispute", "outside_refund", "overpaid", "taken_over"}

DISPUTES = {
    "unread": "The buyer's bank disputes {}.",
    "open": "The buyer's bank disputes {}.",
    "inquiry": "The buyer's bank asks about {}, and has withdrawn nothing.",
    "lost": "The buyer's bank has taken back {} for good.",
}


def kind_of(cause: str) -> str:
    return cause.partition(":")[0]


def causes(order: Order, payment: payments.Statement) -> dict[str, str]:
    """Each cause that stands now, with its message."""
    found = [*_debts(order, payment), *_disputes(order, payment), *_outside_refunds(order, payment)]
    if (by_hand := payment.taken_over) and by_hand.amount > payment.balance.owed:
        shown = money.plain(by_hand.amount, payment.currency)
        warning = (
            f"{by_hand.actor} has taken over a refund of {shown}, which is more than is now owed."
        )
        found.append((f"taken_over:{by_hand.id}", warning))
    if excess := payment.balance.overpaid:
        shown = money.plain(excess, payment.currency)
        found.append((f"overpaid:{excess}", f"The buyer has been overpaid by {shown}."))
    return {cause: message.strip() for cause, message in found}


@transaction.atomic(using="orders")
def review(ids: Collection[UUID]) -> None:
    """The books are read under the orders' locks, so an older reading never has the last word."""
    orders = bulk.fetch(Order, ids, by="id", lock=True)
    statements = payments.statements(ids)
    raised: dict[UUID, dict[str, str]] = defaultdict(dict)
    dismissed: dict[UUID, set[str]] = defaultdict(set)
    for flag in bulk.fetch(Attention, ids, by="saga_id"):
        if kind_of(flag.cause) in KINDS:
            raised[flag.saga_id][flag.cause] = flag.message
    for dismissal in bulk.fetch(Dismissal, ids, by="order_id"):
        dismissed[dismissal.order_id].add(dismissal.cause)
    for order in orders:
        if payment := statements.get(order.id):
            order.refunded = payment.balance.refunded
            _bring_into_line(order, causes(order, payment), raised[order.id], dismissed[order.id])
    crediting.credit(orders, {id: payment.balance.promised for id, payment in statements.items()})
    bulk.update(orders, ["refunded"])


def dismissable(order: Order) -> list[Attention]:
    """Flags that only ask to be dealt with. A debt or a stuck step cannot be dismissed."""
    flags = Attention.objects.filter(saga_id=order.id, flagged=True).order_by("raised_at", "cause")
    return [flag for flag in flags if kind_of(flag.cause) not in DEBTS]


@transaction.atomic(using="orders")
def dismiss(order: Order, chosen: Collection[str], *, actor: str, reason: str) -> None:
    order = bulk.locked(order)
    flags = [flag for flag in dismissable(order) if flag.cause in chosen]
    if not flags and any(kind_of(flag.cause) in DEBTS for flag in order.causes):
        raise Conflict("The buyer is still owed a refund. Retry it, or settle it by hand.")
    if not flags:
        raise Conflict(f"{order} has no flag to dismiss.")
    for flag in flags:
        requests.unflag([order.id], cause=flag.cause, actor=actor, reason=reason)
        if kind_of(flag.cause) in KINDS:
            Dismissal.objects.create(order_id=order.id, cause=flag.cause)


def _bring_into_line(
    order: Order, standing: dict[str, str], raised: dict[str, str], dismissed: set[str]
) -> None:
    for cause in sorted(raised.keys() - standing.keys()):
        requests.unflag([order.id], cause=cause, reason=raised[cause])
    for cause, message in standing.items():
        if cause not in dismissed and raised.get(cause) != message:
            requests.flag([order.id], cause=cause, message=message)
    if gone := dismissed - standing.keys():  # should one come back, it alerts again
        Dismissal.objects.filter(order_id=order.id, cause__in=gone).delete()


def _debts(order: Order, payment: payments.Statement) -> Iterator[tuple[str, str]]:
    """While a saga is undoing the charge, it calls the operator itself."""
    if "charge" in order.undos:
        return
    show = partial(money.plain, currency=payment.currency)
    at_gateway = [refund for refund in payment.refunds if refund.kind != "by_hand"]
    coming = [r for r in at_gateway if r.followed or (r.kind, r.status) == ("outside", "pending")]
    for refund in coming:
        if refund.overdue:
            late = f"A refund of {show(refund.amount)} has still not gone through at the gateway."
            yield f"slow_refund:{refund.id}", late
    if (unpaid := payment.balance.owed - sum(refund.amount for refund in coming)) > 0:
        failed = [refund for refund in at_gateway if refund.status == "failed"]
        key, why = (failed[-1].id, failed[-1].detail) if failed else ("", "")
        yield (
            f"refund:{key}",
            f"A refund of {show(unpaid)} failed, so the buyer is still owed it. {why}",
        )


def _disputes(order: Order, payment: payments.Statement) -> Iterator[tuple[str, str]]:
    """One that is lost leaves nothing to decide once its order is called off."""
    for dispute in payment.disputes:
        if dispute.status in DISPUTES and not (dispute.status == "lost" and order.called_off):
            what = DISPUTES[dispute.status].format(money.plain(dispute.amount, payment.currency))
            yield f"dispute:{dispute.reference}:{dispute.status}", f"{what} {dispute.detail}"


def _outside_refunds(order: Order, payment: payments.Statement) -> Iterator[tuple[str, str]]:
    """One counts towards a cancellation's debt, and then matters only if the gateway says more."""
    for refund in payment.refunds:
        stands = refund.kind == "outside" and refund.status != "failed"
        if stands and (refund.detail or not order.called_off):
            amount = money.plain(refund.amount, payment.currency)
            what = "was refunded" if refund.status == "succeeded" else "is being refunded"
            message = f"{amount} {what} at the gateway, not by this shop. {refund.detail}"
            yield f"outside_refund:{refund.id}", message
