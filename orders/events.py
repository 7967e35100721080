"""The events that orders publishes."""

from collections.abc import Sequence
from functools import partial

from django.db import transaction

from orders import metrics
from orders.models import Order, OutboxEvent
from saga.steps import Milestone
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
    OutboxEvent.publish(about(order, what, **_details(order, what)) for order, what in reached)
    settled = [order for order, what in reached if what != "needs_attention"]
    transaction.on_commit(partial(metrics.count_settled, settled), using="orders")


def _details(order: Order, milestone: Milestone) -> dict[str, object]:
    match milestone:
        case "confirmed":
            return {}
        case "cancelled":
            return {"reason": {"code": order.reason_code, "message": order.reason}}
        case "needs_attention":
            return {"message": order.attention}
