"""What an operator can do to an order. Each is journalled, and safe beside a running worker."""

from collections import Counter
from collections.abc import Collection, Mapping
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from orders import attention, events
from orders.checkout import requests
from orders.models import Attention, JournalEntry, Order, OutboxEvent, Return
from payments import contract as payments
from shop.db import bulk
from shop.errors import Conflict, Invalid, KeyReused
from shop.values import money


def retry(ids: Collection[UUID], *, actor: str, reason: str) -> int:
    """Try now whatever each order waits on, or a refund that failed after the order settled."""
    about_refunds = Q(cause__startswith="refund") | Q(cause="undo:charge")
    unpaid = Attention.objects.filter(about_refunds).values_list("saga_id", flat=True)
    again = _refund_again(set(ids).intersection(unpaid), actor=actor, reason=reason)
    return len(again) + requests.retry(set(ids) - again, actor=actor, reason=reason)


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
        bulk.fetch(Order, [order.pk], lock=True)  # nothing is recorded that cannot be journalled
        amount = payments.record(
            order.id, refund_id, handed_back=handed_back, actor=actor, reason=reason
        )
        _journal(order, "record_refund", amount, reason, actor)
    requests.wake([order.id])
    attention.review([order.id])
    return amount


def hand_back_refund(order: Order, refund_id: UUID, *, actor: str, reason: str) -> int:
    with transaction.atomic(using="orders"):
        bulk.fetch(Order, [order.pk], lock=True)
        amount = payments.hand_back(order.id, refund_id, actor=actor, reason=reason)
        _journal(order, "hand_back", amount, reason, actor)
    signed = {"actor": actor, "reason": "Handed back to the gateway."}
    if not _refund_again([order.id], **signed):
        requests.retry([order.id], **signed)
    return amount


def refundable(order: Order) -> int:
    """What a return may still refund. Payments may not have heard of the latest returns yet."""
    statement = payments.statement(order.id)
    if statement is None:
        return 0
    returned = sum(each.amount for each in order.returns.all())
    outside = sum(
        r.amount for r in statement.refunds if r.kind == "outside" and r.status != "failed"
    )
    unheard = max(returned + outside - statement.balance.promised, 0)
    return max(statement.balance.refundable - unheard, 0)


def restockable(order: Order) -> dict[str, int]:
    units = Counter(order.units)
    for each in order.returns.all():
        units.subtract(each.restock)
    return dict(units)


def accept_return(
    order: Order, *, key: UUID, amount: int, restock: Mapping[str, int], actor: str, reason: str
) -> bool:
    """Refund part or all of a dispatched order, and restock. False if this key was seen before.

    Payments and inventory each act on the event, so neither can be left out by a crash.
    """
    restock = {sku: units for sku, units in restock.items() if units}
    with transaction.atomic(using="orders"):
        (order,) = bulk.fetch(Order, [order.pk], lock=True)
        if earlier := Return.objects.filter(pk=key).first():
            if (earlier.order_id, earlier.amount, earlier.restock) != (order.pk, amount, restock):
                raise KeyReused
            return False
        _check_return(order, amount, restock)
        order.returns.create(id=key, amount=amount, restock=restock, actor=actor, reason=reason)
        goods = "".join(f", {units} of {sku} restocked" for sku, units in restock.items())
        _journal(order, "return", amount, reason, actor, goods)
        shown = str(money.to_major(amount, order.currency))
        event = events.about(order, "returned", amount=shown, restock=restock, actor=actor)
        OutboxEvent.publish([event])
    return True


def _check_return(order: Order, amount: int, restock: Mapping[str, int]) -> None:
    if not order.delivery_status:
        raise Conflict(f"{order} has not been dispatched. Cancel it instead.")
    if not (amount or restock):
        raise Invalid("Give an amount to refund, or units to restock.", field="amount")
    if not 0 <= amount <= (most := refundable(order)):
        raise Invalid(f"At most {money.plain(most, order.currency)} is left.", field="amount")
    left = restockable(order)
    for sku, units in restock.items():
        if not 0 < units <= left.get(sku, 0):
            raise Invalid(f"At most {left.get(sku, 0)} of {sku} can come back.", field="restock")


def _journal(
    order: Order, action: str, amount: int, reason: str, actor: str, goods: str = ""
) -> None:
    detail = f"{money.plain(amount, order.currency)}{goods}. {reason}"
    _entry(order.id, action, detail, actor, "done").save()


def _entry(order_id: UUID, action: str, detail: str, actor: str, outcome: str) -> JournalEntry:
    return JournalEntry(
        saga_id=order_id, step="charge", action=action, outcome=outcome, detail=detail, actor=actor
    )
