"""What an operator can do to an order. Each is journalled, and safe beside a running worker."""

from collections import Counter
from collections.abc import Collection, Mapping
from uuid import UUID

from django.db import transaction

from orders import events
from orders.checkout import requests
from orders.models import JournalEntry, Order, OutboxEvent, Return
from orders.saga.state import Status
from payments import contract as payments
from shop import money
from shop.db import bulk
from shop.errors import Conflict, Invalid


def retry(ids: Collection[UUID], *, actor: str, reason: str) -> int:
    """Try now whatever each order waits on, or a refund that failed after the order settled."""
    flagged = {
        order.id: order.status
        for order in Order.objects.filter(needs_attention=True, flagged=True).only("id", "status")
        if order.id in ids
    }
    returned = [id for id, status in flagged.items() if status == Status.CONFIRMED]
    unpaid = [p.order_id for p in payments.holdings(returned) if p.refunded < p.owed]
    payments.retry_returns(unpaid, actor=actor)
    return (
        requests.retry(set(ids).difference(flagged), actor=actor, reason=reason)
        + requests.undo_again(flagged, "charge", actor=actor, reason=reason)
        + requests.dismiss(unpaid, actor=actor, reason=f"Refund requested again: {reason}")
    )


def take_over_refund(order: Order, *, actor: str, reason: str) -> int:
    """Step one of a refund by hand. Returns the amount to pay."""
    amount = payments.take_over(order.id, actor=actor, reason=reason)
    _journal(order, "take_over", f"{money.plain(amount, order.currency)}. {reason}", actor)
    return amount


def record_refund(order: Order, *, actor: str, reason: str) -> None:
    """Step two: the operator has paid."""
    payments.record(order.id, actor=actor, reason=reason)
    _journal(order, "record_refund", reason, actor)
    if order.status == Status.CONFIRMED:
        requests.dismiss([order.id], actor=actor, reason="Refunded by hand.")
    elif not requests.undo_again([order.id], "charge", actor=actor, reason="Refunded by hand."):
        requests.wake([order.id])


def hand_back_refund(order: Order, *, actor: str, reason: str) -> None:
    payments.hand_back(order.id, actor=actor, reason=reason)
    _journal(order, "hand_back", reason, actor)
    retry([order.id], actor=actor, reason="Handed back to the gateway.")


def refundable(order: Order) -> int:
    """What a return may still refund, counting refunds that were made at the gateway."""
    returned = sum(each.amount for each in order.returns.all())
    return int(order.total - max([returned, *(p.owed for p in payments.holdings([order.id]))]))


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
        if Return.objects.filter(pk=key).exists():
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


def _journal(order: Order, action: str, detail: str, actor: str) -> None:
    JournalEntry.objects.create(
        order_id=order.id, step="charge", action=action, outcome="done", detail=detail, actor=actor
    )
