from collections.abc import Sequence
from decimal import Decimal

from payments import returns
from payments.models import InboxEvent
from shop.events.event import Event, Subscriber
from shop.values import money


def subscribers() -> list[Subscriber]:
    return [InboxEvent.subscriber({"order.returned"}, _owe)]


def _owe(events: Sequence[Event]) -> None:
    """Only for returns that 0.1.0 accepted. One with an id is a saga, which records its debt."""
    returns.owe(
        [
            returns.Owe(event.order_id, amount, event.data["actor"])
            for event in events
            if "return_id" not in event.data
            if (amount := money.to_minor(Decimal(event.data["amount"]), event.data["currency"]))
        ]
    )
