"""E-mail to buyers."""

from orders.notifications import buyers, letters
from shop.events.event import Subscriber
from shop.mail import sending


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
    ]
