"""What orders does with the other contexts' events."""

from collections.abc import Sequence
from uuid import UUID

from orders import attention, delivery, labels, points, returning
from orders.checkout import requests
from orders.models import InboxEvent, Return
from shop.db import bulk
from shop.events.event import Event, Subscriber


def subscribers() -> list[Subscriber]:
    return [
        InboxEvent.subscriber(delivery.PROMPTED_BY.keys(), delivery.follow),
        Subscriber(name="orders.labels", types=labels.PROMPTED_BY, handle=labels.follow),
        InboxEvent.subscriber({"payment.updated"}, _wake, name="orders.wake"),
        Subscriber(name="orders.flag", types=attention.PROMPTED_BY, handle=_review),
        Subscriber(name="orders.points", types=points.PROMPTED_BY, handle=points.follow),
        InboxEvent.subscriber({"order.return_rejected"}, _flag_unmade, name="orders.returns"),
    ]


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
