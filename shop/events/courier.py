"""Couriers hand deliveries to subscribers.

Each subscriber has a courier, and each courier a thread of its own outside Celery's pool, so a
slow subscriber delays neither the others nor the sagas.
"""

import logging
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, transaction
from django.utils import timezone

from shop.background.bell import Bell
from shop.backoff import backoff
from shop.db import bulk
from shop.db.connections import OUTAGES, release_connections
from shop.errors import describe
from shop.events.event import Subscriber, Undelivered, all_subscribers
from shop.isolation import isolating
from shop.models import Alert, Delivery

logger = logging.getLogger(__name__)

OUTAGE_RETRY_SECONDS = 15  # at most, so that a context catches up soon after its database returns
UNKNOWN = Undelivered("No subscriber has this name.")


@cache
def courier(name: str) -> Bell:
    def work(rings: int) -> float:
        if deliver(name):
            courier(name).ring()
        return 0

    return Bell(f"courier for {name}", work)


def ring_couriers_with_work_due() -> None:
    due = Delivery.objects.filter(status=Delivery.Status.PENDING, due_at__lte=timezone.now())
    for name in due.order_by("subscriber").values_list("subscriber", flat=True).distinct():
        courier(name).ring()


def deliver(name: str) -> bool:
    """Deliver one batch. True if more may be due."""
    subscriber = all_subscribers().get(name) or Subscriber(
        name=name, types=(), handle=lambda events: {event.id: UNKNOWN for event in events}
    )
    deliveries = _claim(subscriber)
    if not deliveries:
        return False
    release_connections()
    failures = isolating(
        lambda events: subscriber.handle(events) or {},
        [delivery.event for delivery in deliveries],
        key=lambda event: event.id,
        failure=lambda error: Undelivered(describe(error), outage=isinstance(error, OUTAGES)),
    )
    _record(subscriber, deliveries, failures)
    return len(deliveries) == subscriber.batch_size


def _claim(subscriber: Subscriber) -> list[Delivery]:
    now = timezone.now()
    due = Delivery.objects.filter(
        subscriber=subscriber.name, status=Delivery.Status.PENDING, due_at__lte=now
    ).order_by("due_at")
    with transaction.atomic(using=DEFAULT_DB_ALIAS):
        deliveries = list(due.select_for_update(skip_locked=True)[: subscriber.batch_size])
        for delivery in deliveries:
            delivery.attempts += 1
            delivery.due_at = now + timedelta(seconds=subscriber.lease_seconds)
        bulk.update(deliveries, ["attempts", "due_at"])
    return deliveries


def _record(
    subscriber: Subscriber, claimed: Sequence[Delivery], failures: Mapping[UUID, Undelivered]
) -> None:
    now, lease = timezone.now(), claimed[0].due_at
    with transaction.atomic(using=DEFAULT_DB_ALIAS):
        # A courier that overran its lease leaves the row to the one that claimed it next.
        deliveries = [
            delivery
            for delivery in bulk.fetch(Delivery, [delivery.pk for delivery in claimed], lock=True)
            if delivery.due_at == lease and delivery.status == Delivery.Status.PENDING
        ]
        for delivery in deliveries:
            _conclude(delivery, subscriber, failures.get(delivery.event_id), now)
        bulk.update(deliveries, ["status", "due_at", "error"])
        if dead := [d for d in deliveries if d.status == Delivery.Status.DEAD]:
            Alert.about("dead_letter", [f"{delivery}: {delivery.error}" for delivery in dead])


def _conclude(
    delivery: Delivery, subscriber: Subscriber, failure: Undelivered | None, now: datetime
) -> None:
    delivery.due_at, delivery.error = now, failure.error if failure else ""
    schedule, attempts = subscriber.retry_seconds, delivery.attempts
    if failure is None:
        delivery.status = Delivery.Status.DELIVERED
    elif failure.outage:
        delivery.due_at += backoff(schedule, attempts, at_most=OUTAGE_RETRY_SECONDS)
    elif failure.final or attempts > len(schedule):
        delivery.status = Delivery.Status.DEAD
    else:
        asked = timedelta(seconds=min(failure.retry_after_seconds, max(schedule)))
        delivery.due_at += max(backoff(schedule, attempts), asked)
