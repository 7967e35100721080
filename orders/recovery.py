"""What an operator can do to an order. Each is journalled, and safe beside a running worker."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet

from orders import attention, returning
from orders.checkout import requests
from orders.models import Attention, JournalEntry, Order, Return
from payments import contract as payments
from shop.db import bulk
from shop.values import money


def retry(ids: Collection[UUID], *, actor: str, reason: str) -> int:
    """Try now whatever each order waits on, or a refund that failed after the order settled."""
    about_refunds = Q(cause__startswith="refund") | Q(cause="undo:charge")
    unpaid = Attention.objects.filter(about_refunds).values_list("saga_id", flat=True)
    again = _refund_again(set(ids).intersection(unpaid), actor=actor, reason=reason)
    return len(again) + requests.retry(set(ids) - again, actor=actor, reason=reason)


def retry_returns(returns: QuerySet[Return], *, actor: str, reason: str) -> int:
    """A refund that failed is its order's trouble, so that is retried too."""
    order_of = dict(returns.filter(status=Return.Status.PROCESSING).values_list("id", "order__id"))
    retry(set(order_of.values()), actor=actor, reason=reason)
    return returning.requests.retry(order_of, actor=actor, reason=reason)


def _refund_again(ids: Collection[UUID], *, actor: str, reason: str) -> set[UUID]:
    """Returns those that have a new attempt which no saga will make."""
    if not ids:
        return set()
    undoing = {order.id for order in bulk.fetch(Order, ids, by="id") if "charge" in order.undos}
    if undoing:
        payments.retry_refunds(undoing, actor=actor, in_saga=True)
    with transaction.atomic(using="orders"):
        again = payments.retry_refunds(set(ids) - undoing, actor=actor)
        bulk.insert([_entry(id, "retry", reason, actor, "requested") for id in again])
    attention.review(ids)
    return again


def take_over_refund(order: Order, *, amount: int, actor: str, reason: str) -> UUID:
    """Step one of a refund by hand, of the amount that the operator saw. Returns its id."""
    refund_id = payments.take_over(order.id, amount=amount, actor=actor, reason=reason)
    _journal(order, "take_over", amount, reason, actor)
    return refund_id


def record_refund(
    order: Order, refund_id: UUID, *, handed_back: bool = False, actor: str, reason: str
) -> int:
    """Step two: the operator has paid. Returns the amount."""
    with transaction.atomic(using="orders"):
        bulk.locked(order)  # nothing is recorded that cannot be journalled
        amount = payments.record(
            order.id, refund_id, handed_back=handed_back, actor=actor, reason=reason
        )
        _journal(order, "record_refund", amount, reason, actor)
    requests.wake([order.id])
    attention.review([order.id])
    return amount


def hand_back_refund(order: Order, refund_id: UUID, *, actor: str, reason: str) -> int:
    with transaction.atomic(using="orders"):
        bulk.locked(order)
        amount = payments.hand_back(order.id, refund_id, actor=actor, reason=reason)
        _journal(order, "hand_back", amount, reason, actor)
    signed = {"actor": actor, "reason": "Handed back to the gateway."}
    if not _refund_again([order.id], **signed):
        requests.retry([order.id], **signed)
    return amount


def _journal(order: Order, action: str, amount: int, reason: str, actor: str) -> None:
    detail = f"{money.plain(amount, order.currency)}. {reason}"
    _entry(order.id, action, detail, actor, "done").save()


def _entry(order_id: UUID, action: str, detail: str, actor: str, outcome: str) -> JournalEntry:
    return JournalEntry(
        saga_id=order_id, step="charge", action=action, outcome=outcome, detail=detail, actor=actor
    )
