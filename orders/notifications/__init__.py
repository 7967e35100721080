"""Telling people: e-mail to buyers, and alerts to operators."""

from collections.abc import Sequence

from orders.notifications import buyers, letters
from shop.events.event import Event, Subscriber
from shop.mail import sending
from shop.models import Alert


def subscribers() -> list[Subscriber]:
    return [
        Subscriber(
            name=sending.SUBSCRIBER,
            types=letters.TYPES,
            handle=buyers.write_to,
            retry_seconds=(60, 300, 1800, 7200, 21_600),  # outlasts greylisting and a full mailbox
            batch_size=200,
            lease_seconds=sending.LEASE_SECONDS,
            discardable=True,
        ),
        Subscriber(name="alerts", types={"order.needs_attention"}, handle=_alert, discardable=True),
    ]


def _alert(events: Sequence[Event]) -> None:
    messages = [f"Order {event.data['number']}: {event.data['message']}" for event in events]
    Alert.about("needs_attention", messages, event_ids=[event.id for event in events])
