"""What orders does with the other contexts' events."""

from collections.abc import Sequence
from uuid import UUID

from orders import attention, returning
from orders.checkout import requests
from orders.events import about
from orders.models import InboxEvent, JournalEntry, Order, OutboxEvent, Return
from shop.db import bulk
from shop.events.event import Event, Subscriber

PROGRESS = ["", Order.Delivery.DISPATCHED, Order.Delivery.DELIVERED]


def subscribers() -> list[Subscriber]:
    return [
        InboxEvent.subscriber({"shipment.dispatched", "shipment.delivered"}, _track),
        InboxEvent.subscriber({"payment.updated"}, _wake, name="orders.wake"),
        Subscriber(name="orders.flag", types=attention.PROMPTED_BY, handle=_review),
        InboxEvent.subscriber({"order.return_rejected"}, _flag_unmade, name="orders.returns"),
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
    ids = {event.order_id for event in events}
    attention.review(ids)
    waiting = Return.objects.filter(order__id__in=ids, status=Return.Status.PROCESSING)
    returning.requests.wake(list(waiting.values_list("id", flat=True)))


def _flag_unmade(events: Sequence[Event]) -> None:
    """Without a `rejection`, whoever made the return last heard that it was going ahead."""
    for each in bulk.fetch(Return, [UUID(event.data["return_id"]) for event in events], by="id"):
        if not each.rejection:
            message = f"It could not be made, and nothing was refunded. {each.reason}"
            returning.requests.flag([each.id], cause="unmade", message=message)
