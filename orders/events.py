"""The events that orders publishes."""

from collections.abc import Sequence
from functools import partial

from django.db import transaction

from orders import metrics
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
    event.traceparent = order.traceparent or event.traceparent
    return event


def announce(reached: Sequence[tuple[Order, Milestone]]) -> None:
    OutboxEvent.publish(filter(None, (_event(order, what) for order, what in reached)))
    settled = [order for order, what in reached if what in (Phase.DONE, Phase.UNDONE)]
    transaction.on_commit(partial(metrics.count_settled, settled), using="orders")


def _event(order: Order, milestone: Milestone) -> OutboxEvent | None:
    match milestone:
        case Phase.DONE:
            return about(order, "confirmed")
        case Phase.UNDONE:
            reason = {"code": order.reason_code, "message": order.reason}
            return about(order, "cancelled", reason=reason)
        case Attention(message=message):
            return about(order, "needs_attention", message=message)
    return None
