"""What orders does with the other contexts' news."""

from collections.abc import Sequence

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
        InboxEvent.subscriber(
            {
                "payment.refund_failed",
                "payment.refund_pending",
                "payment.refunded",
                "payment.disputed",
            },
            _flag,
            name="orders.flag",
        ),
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


def _flag(events: Sequence[Event]) -> None:
    troubles = [(event, why) for event in events if (why := _trouble(event))]
    bulk.fetch(
        Order, [event.order_id for event, _ in troubles], by="id", lock=True
    )  # in lock order
    for event, why in troubles:
        requests.flag([event.order_id], cause=_cause(event), message=why)


def _cause(event: Event) -> str:
    if event.type == "payment.disputed":
        return "dispute"
    unpaid = event.type == "payment.refund_failed" or event.data["kind"] != "outside"
    return "refund" if unpaid else "outside_refund"


def _trouble(event: Event) -> str:
    data = event.data
    amount = f"{data['amount']} {data['currency']}"
    match event.type:
        case "payment.refund_failed" if data["final"]:
            return f"A refund of {amount} failed, so the buyer is still owed it. {data['message']}"
        case "payment.refunded" if data["kind"] == "outside":
            return f"{amount} was refunded at the gateway, not by this shop."
        case "payment.refund_pending" if data["kind"] == "outside":
            return f"A refund of {amount} was started at the gateway, not by this shop."
        case "payment.refund_pending":
            return f"A refund of {amount} has still not gone through at the gateway."
        case "payment.disputed":
            return f"The buyer's bank disputes {amount}. {data['message']}"
    return ""
