from collections.abc import Mapping, Sequence

from inventory import levels, reservations
from inventory.models import InboxEvent
from shop.events.event import Event, Subscriber
from shop.values import skus


def subscribers() -> list[Subscriber]:
    return [
        InboxEvent.subscriber({"shipment.dispatched"}, _consume),
        InboxEvent.subscriber({"order.dispatched"}, _consume_unshipped, name="inventory.unshipped"),
        InboxEvent.subscriber({"order.returned"}, _restock, name="inventory.returns"),
    ]


def _consume(events: Sequence[Event]) -> None:
    reservations.consume([(event.order_id, _leaving(event)) for event in events])


def _leaving(event: Event) -> Mapping[str, int] | None:
    """An event that lists nothing is about the whole order, as all were before 0.2.0."""
    if "items" not in event.data:
        return None
    return skus.count([*event.data["items"], *event.data.get("unshipped", ())])


def _consume_unshipped(events: Sequence[Event]) -> None:
    """An order with nothing to ship has no shipment to speak for it."""
    _consume([event for event in events if not event.data.get("ships", True)])


def _restock(events: Sequence[Event]) -> None:
    """Only for returns that 0.1.0 accepted. One with an id is a saga, which restocks by itself."""
    levels.restock([(e.order_id, e.data["restock"]) for e in events if "return_id" not in e.data])
