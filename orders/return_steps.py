"""Those of a return's steps that need the orders database, and what a return publishes."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from django.db import transaction

from orders import events
from orders.models import JournalEntry, Order, OutboxEvent, Return
from payments import contract as payments
from promotions import contract as promotions
from saga import Answers, Awaited, Done, Refused, Waiting
from saga.models import Milestone, Phase
from saga.outcomes import Outcome
from shipping import contract as shipping
from shop.db import bulk, clock
from shop.values import money

Status = Return.Status

# A decision or a payment's event wakes each of these, so polling is only a safeguard.
UNDECIDED = Waiting("Staff have yet to decide.", on=Awaited.STAFF, poll_seconds=86_400)
PENDING = Waiting("The refund is on its way.", poll_seconds=600)
UNPAID = Waiting(
    "The buyer is still owed money: see the order.", on=Awaited.STAFF, poll_seconds=600
)
RETURNS_FIRST = Waiting("A return of this order must finish first.", on=Awaited.QUEUE)


def await_approval(returns: Sequence[Return]) -> Answers:
    def decision(each: Return) -> Outcome:
        if each.status == Status.REJECTED:
            return Refused("rejected", each.rejection)
        return UNDECIDED if each.status == Status.REQUESTED else Done("Approved.")

    return {each.id: decision(each) for each in returns}


def withdrawal(each: Return) -> shipping.Withdraw:
    return shipping.Withdraw(each.id, each.order_id, each.units(unsent=True))


@transaction.atomic(using="orders")
def accept(ids: Sequence[UUID]) -> Answers:
    """`accepted_at` is this step's barrier."""
    new = [each for each in bulk.fetch(Return, ids, by="id", lock=True) if not each.accepted_at]
    orders = _orders_of(new)
    for each in new:
        each.accepted_at = clock.now()
    bulk.update(new, ["accepted_at"])
    bulk.insert([_in_the_orders_journal(each) for each in new])
    OutboxEvent.publish(
        event(orders[r.order_id], r, "returned", restock=r.units(restock=True), actor=r.actor)
        for r in new
    )
    return dict.fromkeys(ids, Done())


def record_debt(returns: Sequence[Return]) -> Answers:
    debts = {each.id: payments.Owe(each.order_id, each.amount, each.actor) for each in returns}
    return payments.record_debts(debts)


def settle_points(returns: Sequence[Return]) -> Answers:
    orders = _orders_of(returns)
    return promotions.settle(
        [
            promotions.Settle(
                each.id, order.id, order.customer, order.total, each.amount, each.points
            )
            for each in returns
            for order in [orders[each.order_id]]
        ]
    )


@transaction.atomic(using="orders")
def await_refund(returns: Sequence[Return]) -> Answers:
    """A refund that fails or is disputed calls an operator to the order, where it can be paid."""
    orders = _orders_of((each for each in returns if each.amount), lock=True)
    balances = {payment.order_id: payment.balance for payment in payments.holdings(orders)}
    for id, order in orders.items():
        order.refunded = balances[id].refunded  # by the time that the return shows as completed
    bulk.update(list(orders.values()), ["refunded"])

    def progress(each: Return) -> Outcome:
        if not (each.amount and (balance := balances[each.order_id]).owed):
            return Done("Nothing is owed.")
        return UNPAID if balance.payable else PENDING

    return {each.id: progress(each) for each in returns}


def cancel_shipment(orders: Sequence[Order]) -> Answers:
    """Checkout's guard. The parcel stops at once, and the other undos wait for returns to take
    their part, so that they give back only what is left."""
    answers = shipping.cancel_shipment([order.id for order in orders])
    returned = [order for order in orders if order.return_count]
    working = Return.objects.filter(order__in=returned, status=Status.PROCESSING)
    for id in working.exclude(step="await_refund").values_list("order__id", flat=True):
        if isinstance(answers[id], Done):
            answers[id] = RETURNS_FIRST
    return answers


def announce(reached: Sequence[tuple[Return, Milestone]]) -> None:
    ended = [each for each, what in reached if what in (Phase.DONE, Phase.UNDONE)]
    orders = _orders_of(ended)
    OutboxEvent.publish(_ending(orders[each.order_id], each) for each in ended)


def event(order: Order, each: Return, what: str, **data: object) -> OutboxEvent:
    amount = str(money.to_major(each.amount, each.currency))
    return events.about(
        order, what, return_id=str(each.id), amount=amount, items=each.items, **data
    )


def _ending(order: Order, each: Return) -> OutboxEvent:
    if not each.called_off:
        return event(order, each, "return_completed")
    reason = {"code": each.reason_code, "message": each.reason}
    return event(order, each, "return_rejected", reason=reason)


def _orders_of(returns: Iterable[Return], *, lock: bool = False) -> dict[UUID, Order]:
    found = bulk.fetch(Order, {each.order_id for each in returns}, by="id", lock=lock)
    return {order.id: order for order in found}


def _in_the_orders_journal(each: Return) -> JournalEntry:
    goods = "".join(f", {n} of {sku} restocked" for sku, n in each.units(restock=True).items())
    return JournalEntry(
        saga_id=each.order_id,
        step="charge",
        action="return",
        outcome="done",
        detail=f"{each}: {money.plain(each.amount, each.currency)}{goods}.",
        actor=each.actor,
    )
