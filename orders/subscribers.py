"""What orders does with the other contexts' events."""

from collections.abc import Sequence

from orders import attention
from orders.checkout import requests
from orders.events import about
from orders.models import InboxEvent, JournalEntry, Order, OutboxEvent
from shop.db import bulk
from shop.events.event import Event, Subscriber

PROGRESS = ["", Order.Delivery.DISPATCHED, Order.Delivery.DELIVERED]


def subscribers() -> list[Subscriber]:
    return [
        InboxEvent.subscriber({"shipment.dispatched", "shipment.delivered"}, _track),
        InboxEvent.subscriber({"payment.updated"}, _wake, name="orders.wake"),
        Subscriber(name="orders.flag", types=attention.PROMPTED_BY, handle=_review),
    ]


def _track(events: Sequence[Event]) -> None:
    ids = [event.order_id for event in events]
    orders = {order.id: order for order in bulk.fetch(Order, ids, by="id", lock=True)}
    unheard_of = [order for order in orders.values() if not order.delivery_status]
    journal = []
    for event in events:
        order, status = orders[event.order_id], event.type.removeprefix("shipment.")
        order.delivery_status = max(order.delivery_status, status, key=PROGRESS.index)
        order.tracking_number = event.data["tracking_number"]
        journal.append(
            JournalEntry(
                saga_id=order.id,
                at=event.occurred_at,
                step="delivery",
                action="track",
                outcome=status,
                detail=order.tracking_number,
            )
        )
    bulk.update(list(orders.values()), ["delivery_status", "tracking_number"])
    bulk.insert(journal)
    OutboxEvent.publish(about(order, "dispatched") for order in unheard_of)


def _wake(events: Sequence[Event]) -> None:
    requests.wake({event.order_id for event in events})


def _review(events: Sequence[Event]) -> None:
    attention.review({event.order_id for event in events})
