"""The events that orders publishes."""

from collections.abc import Iterator, Sequence
from functools import partial

from django.db import transaction

from orders import metrics
from orders.invoices import crediting, issuing
from orders.models import Order, OutboxEvent
from saga.models import Attention, Milestone, Phase
from shop.values import money


def about(order: Order, what: str, **data: object) -> OutboxEvent:
    event = OutboxEvent.about(
        order.id,
        f"order.{what}",
        number=order.number,
        status=order.status,
        customer=order.customer or None,
        total=str(money.to_major(order.total, order.currency)),
        currency=order.currency,
        **data,
    )
    if order.reference:
        event.data["reference"] = order.reference
    if not order.ships:
        event.data["ships"] = False
    event.traceparent = order.traceparent or event.traceparent
    return event


def announce(reached: Sequence[tuple[Order, Milestone]]) -> None:
    OutboxEvent.publish(event for order, what in reached for event in _events(order, what))
    settled = [order for order, what in reached if what in (Phase.DONE, Phase.UNDONE)]
    transaction.on_commit(partial(metrics.count_settled, settled), using="orders")
    _keep_accounts(reached)


def _keep_accounts(reached: Sequence[tuple[Order, Milestone]]) -> None:
    """Last in the transition, since the invoices' counter is held until it commits."""
    confirmed = [order for order, what in reached if what == Phase.DONE]
    issuing.invoice(confirmed)
    # Only a request undoes a confirmed order, and only an outside refund precedes confirmation.
    undoing = [order for order, what in reached if what == Phase.COMPENSATING]
    cancelled = [order for order in undoing if order.reason_code == "cancelled_on_request"]
    refunded = [order for order in confirmed if order.refunded]
    crediting.credit([*cancelled, *refunded], {order.id: order.refunded for order in refunded})


def _events(order: Order, milestone: Milestone) -> Iterator[OutboxEvent]:
    match milestone:
        case Phase.DONE:
            yield about(order, "confirmed")
            if not order.ships:
                yield about(order, "dispatched")
        case Phase.UNDONE:
            reason = {"code": order.reason_code, "message": order.reason}
            yield about(order, "cancelled", reason=reason)
        case Attention(message=message):
            yield about(order, "needs_attention", message=message)
