"""Delivery workers hand deliveries to subscribers.

Each subscriber has one, in a thread of its own outside Celery's pool, so a slow subscriber
delays neither the others nor the sagas.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import cache
from itertools import takewhile
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connection, transaction
from django.db.models import Min

from shop.background.backoff import backoff
from shop.background.isolation import isolating
from shop.background.trigger import Trigger, draining
from shop.db import bulk, clock
from shop.db.connections import OUTAGES, release_connections
from shop.delivery import dead_letters, names
from shop.delivery.dead_letters import UNANSWERED
from shop.errors import describe
from shop.events.event import Subscriber, Undelivered, subscriber_named
from shop.models import Alert, Delivery
from shop.telemetry import spans

DUE = "WHERE subscriber = %s AND status = 'pending' AND due_at <= %s ORDER BY due_at LIMIT %s"
OUTAGE_RETRY_SECONDS = 15  # at most, so that a context catches up soon after its database returns
UNKNOWN = Undelivered("No subscriber has this name.")
KILLS_ITS_WORKER = Undelivered(
    "Its delivery worker kept dying, or overrunning its lease.", final=True
)


@cache
def trigger(name: str) -> Trigger:
    return draining(f"delivery worker for {name}", lambda: deliver(name))


def notify_those_with_work_due() -> None:
    due = Delivery.objects.filter(status=Delivery.Status.PENDING, due_at__lte=clock.now())
    for name in due.order_by("subscriber").values_list("subscriber", flat=True).distinct():
        trigger(name).notify()


def oldest_due() -> datetime | None:
    pending = Delivery.objects.filter(status=Delivery.Status.PENDING)
    due_at: datetime | None = pending.aggregate(oldest=Min("due_at"))["oldest"]
    return due_at


def deliver(name: str) -> bool:
    """Deliver one batch. True if more may be due, and it is worth going straight on."""
    subscriber = subscriber_named(name)
    if subscriber is None and ":" in name:
        dead_letters.drop(name, [Delivery.Status.PENDING], reason="Its subscriber has gone.")
        return False
    # Any other name may belong to a newer release, so its deliveries are kept.
    subscriber = subscriber or Subscriber(
        name=name, types=(), handle=lambda events: {event.id: UNKNOWN for event in events}
    )
    deliveries, more = _claim(subscriber)
    if not deliveries:
        return False
    release_connections()
    with spans.span(f"deliver to {name}", ((d.order_id, d.traceparent) for d in deliveries)):
        failures = _attempt(subscriber, deliveries)
    _record(subscriber, deliveries, failures)
    return more and sum(failure.outage for failure in failures.values()) < len(deliveries)


def _claim(subscriber: Subscriber) -> tuple[list[Delivery], bool]:
    """A batch under a lease, and whether more may be due."""
    now = clock.now()
    wanted = [subscriber.name, connection.ops.adapt_datetimefield_value(now), subscriber.batch_size]
    with transaction.atomic(using=DEFAULT_DB_ALIAS):
        due = bulk.select(Delivery, DUE, wanted, lock="FOR NO KEY UPDATE SKIP LOCKED")
        # One lost lease is bad luck. After that, the event may be what kills the worker.
        deliveries = list(takewhile(lambda d: d.error != UNANSWERED or d.attempts < 2, due))
        deliveries = deliveries or due[:1]
        for delivery in deliveries:
            delivery.attempts, delivery.error = delivery.attempts + 1, UNANSWERED
            delivery.due_at = now + timedelta(seconds=subscriber.lease_seconds)
        bulk.update(deliveries, ["attempts", "due_at", "error"])
    return deliveries, len(deliveries) < len(due) or len(due) == subscriber.batch_size


def _attempt(subscriber: Subscriber, deliveries: Sequence[Delivery]) -> dict[UUID, Undelivered]:
    # The schedule's last attempt may be lost by bad luck too, so it gets one more.
    if len(deliveries) == 1 and deliveries[0].attempts > len(subscriber.retry_seconds) + 2:
        return {deliveries[0].event_id: KILLS_ITS_WORKER}
    return isolating(
        lambda events: subscriber.handle(events) or {},
        [delivery.event for delivery in deliveries],
        key=lambda event: event.id,
        failure=lambda error: Undelivered(describe(error), outage=isinstance(error, OUTAGES)),
    )


def _record(
    subscriber: Subscriber, claimed: Sequence[Delivery], failures: Mapping[UUID, Undelivered]
) -> None:
    now, lease = clock.now(), claimed[0].due_at
    with transaction.atomic(using=DEFAULT_DB_ALIAS):
        # A delivery worker that overran its lease leaves the row to the one that claimed it next.
        deliveries = [
            delivery
            for delivery in bulk.fetch(Delivery, [delivery.pk for delivery in claimed], lock=True)
            if delivery.due_at == lease and delivery.status == Delivery.Status.PENDING
        ]
        for delivery in deliveries:
            _conclude(delivery, subscriber, failures.get(delivery.event_id), now)
        bulk.update(deliveries, ["status", "attempts", "due_at", "error"])
        if dead := [d for d in deliveries if d.status == Delivery.Status.DEAD]:
            named = zip(names.in_words(dead), dead, strict=True)
            Alert.about("dead_letter", [f"{name}: {delivery.error}" for name, delivery in named])


def _conclude(
    delivery: Delivery, subscriber: Subscriber, failure: Undelivered | None, now: datetime
) -> None:
    delivery.due_at, delivery.error = now, failure.error if failure else ""
    schedule, attempts = subscriber.retry_seconds, delivery.attempts
    if failure is None:
        delivery.status = Delivery.Status.DELIVERED
        return
    asked = timedelta(seconds=min(failure.retry_after_seconds, max(schedule)))
    if failure.outage:
        delivery.attempts -= 1
        # Waiting for as long as it has waited so far doubles the interval, with nothing to count.
        age_seconds = max((now - delivery.occurred_at).total_seconds(), 1)
        delivery.due_at += max(backoff([age_seconds], 1, at_most=OUTAGE_RETRY_SECONDS), asked)
    elif failure.final or attempts > len(schedule):
        delivery.status = Delivery.Status.DEAD
    else:
        delivery.due_at += max(backoff(schedule, attempts), asked)
