from collections.abc import Sequence

from shipping import fulfilment
from shipping.models import InboxEvent
from shop.events.event import Event, Subscriber


def subscribers() -> list[Subscriber]:
    return [InboxEvent.subscriber({"order.confirmed"}, _make_ready)]


def _make_ready(events: Sequence[Event]) -> None:
    fulfilment.make_ready([event.order_id for event in events if event.data.get("ships", True)])
