"""The relay turns each event in an outbox into a delivery for each subscriber that wants it."""

from datetime import datetime

from django.db import DEFAULT_DB_ALIAS, transaction

from shop.db import bulk
from shop.delivery.worker import trigger
from shop.events.event import all_subscribers
from shop.events.outbox import outboxes
from shop.models import Delivery

BATCH_SIZE = 1000
WAITING = "WHERE NOT relayed ORDER BY id LIMIT %s"


def relay(context: str) -> bool:
    """Relay one batch. True if more may be waiting."""
    outbox = outboxes()[context]
    if not bulk.select(outbox, WAITING, [1]):
        return False
    subscribers = all_subscribers().values()
    with transaction.atomic(using=context):
        events = bulk.select(outbox, WAITING, [BATCH_SIZE], lock="FOR NO KEY UPDATE SKIP LOCKED")
        types = {event.type for event in events}
        takers = {type: [each.name for each in subscribers if each.wants(type)] for type in types}
        deliveries = [
            Delivery.of(event, to=name) for event in events for name in takers[event.type]
        ]
        if deliveries:
            # Commits first. If we die before the flags do, the repeat adds nothing.
            with transaction.atomic(using=DEFAULT_DB_ALIAS):
                bulk.insert(deliveries, skip_existing=True)
        for event in events:
            event.relayed = True
        bulk.update(events, ["relayed"])
    for name in sorted({delivery.subscriber for delivery in deliveries}):
        trigger(name).notify()
    return len(events) == BATCH_SIZE


def oldest_waiting(context: str) -> datetime | None:
    """When the oldest event that this context has not yet relayed occurred."""
    waiting = outboxes()[context]._default_manager.filter(relayed=False).order_by("id")
    return waiting.values_list("occurred_at", flat=True).first()
