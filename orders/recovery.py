"""What an operator can do to an order. Each is journalled, and safe beside a running worker."""

from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from uuid import UUID

from django.db import transaction

from orders import events
from orders.checkout import requests
from orders.models import Attention, JournalEntry, Order, OutboxEvent, Return, Status
from payments import contract as payments
from shop.db import bulk
from shop.errors import Conflict, Invalid, KeyReused
from shop.values import money


def retry(ids: Collection[UUID], *, actor: str, reason: str) -> int:
    """Try now whatever each order waits on, or a refund that failed after the order settled."""
    flagged = Attention.objects.filter(cause="refund")
    unpaid = _unpaid(set(ids).intersection(flagged.values_list("saga_id", flat=True)))
    orders = bulk.fetch(Order, unpaid, by="id")
    confirmed = {order.id for order in orders if order.status == Status.CONFIRMED}
    turned = {o.id for o in orders if o.called_off}
    return (
        requests.retry(set(ids) - confirmed - turned, actor=actor, reason=reason)
        + _undo_again(turned, actor=actor, reason=reason)
        + sum(_refund_again(order_id, actor=actor, reason=reason) for order_id in confirmed)
    )


@transaction.atomic(using="orders")
def _undo_again(ids: Collection[UUID], *, actor: str, reason: str) -> int:
    """A refund that the bank sent back is tried again only when an operator asks."""
    count = requests.undo_again(ids, "charge", cause="refund", actor=actor, reason=reason)
    if count:
        payments.retry_returns(ids, actor=actor)
    return count


@transaction.atomic(using="orders")
def _refund_again(order_id: UUID, *, actor: str, reason: str) -> bool:
    """Trade the order's flag for a new attempt, which raises the flag again if it fails.

    Dismissing locks the order first, so that new flag cannot be wiped with the old one.
    """
    if not requests.unflag(
        [order_id], cause="refund", actor=actor, reason=f"Refund requested again: {reason}"
    ):
        return False
    before = payments.statement(order_id)
    payments.retry_returns([order_id], actor=actor)
    after = payments.statement(order_id)
    assert before is not None
    assert after is not None
    requested = len(after.refunds) > len(before.refunds)
    if after.taken_over_by or not requested:
        transaction.set_rollback(True, using="orders")
    return requested


def dismiss(order: Order, *, actor: str, reason: str) -> None:
    """Clear a flag that only asks to be read, such as a dispute's."""
    with transaction.atomic(using="orders"):
        flags = list(Attention.objects.filter(saga_id=order.id).values_list("cause", flat=True))
        if not sum(requests.unflag([order.id], cause=c, actor=actor, reason=reason) for c in flags):
            raise Conflict(f"{order} has no flag to dismiss.")
        if _unpaid([order.id]):
            raise Conflict("The buyer is still owed a refund. Retry it, or settle it by hand.")


def take_over_refund(order: Order, *, actor: str, reason: str) -> int:
    """Step one of a refund by hand. Returns the amount to pay."""
    amount = payments.take_over(order.id, actor=actor, reason=reason)
    _journal(order, "take_over", f"{money.plain(amount, order.currency)}. {reason}", actor)
    return amount


def record_refund(order: Order, *, actor: str, reason: str) -> None:
    """Step two: the operator has paid."""
    with transaction.atomic(using="orders"):
        (order,) = bulk.fetch(Order, [order.pk], lock=True)
        _journal(order, "record_refund", reason, actor)
        payments.record(order.id, actor=actor, reason=reason)
    if order.status != Status.CONFIRMED:
        requests.undo_again(
            [order.id], "charge", cause="refund", actor=actor, reason="Refunded by hand."
        )
        requests.wake([order.id])
    else:
        with suppress(Conflict):  # another refund of this order is still unpaid
            dismiss(order, actor=actor, reason="Refunded by hand.")


def hand_back_refund(order: Order, *, actor: str, reason: str) -> None:
    with transaction.atomic(using="orders"):
        _journal(order, "hand_back", reason, actor)
        payments.hand_back(order.id, actor=actor, reason=reason)
    retry([order.id], actor=actor, reason="Handed back to the gateway.")


def refundable(order: Order) -> int:
    """What a return may still refund. Payments may not have heard of the latest returns yet."""
    statement = payments.statement(order.id)
    if statement is None:
        return 0
    returned = sum(each.amount for each in order.returns.all())
    outside = sum(
        r.amount for r in statement.refunds if r.kind == "outside" and r.status != "failed"
    )
    return max(statement.amount - max(statement.owed, returned + outside), 0)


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
        _journal(order, "return", f"{money.plain(amount, order.currency)}{goods}. {reason}", actor)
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


def _unpaid(ids: Collection[UUID]) -> set[UUID]:
    """Those whose buyers are owed money that they have not had."""
    return {held.order_id for held in payments.holdings(ids) if held.refunded < held.owed}


def _journal(order: Order, action: str, detail: str, actor: str) -> None:
    JournalEntry.objects.create(
        saga_id=order.id, step="charge", action=action, outcome="done", detail=detail, actor=actor
    )
