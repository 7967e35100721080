"""What an operator can do about a delivery that is failing, or ran out of retries."""

from collections.abc import Collection

from django.db import DEFAULT_DB_ALIAS, transaction
from django.db.models import QuerySet, Value
from django.db.models.functions import Concat

from shop.db import clock
from shop.errors import Conflict
from shop.events.event import all_subscribers, essential_subscribers
from shop.models import Delivery

# A delivery's error during an attempt. One that is claimed with this on it has lost a lease.
UNANSWERED = "The last attempt has not answered."


def hasten(deliveries: QuerySet[Delivery], *, actor: str, reason: str) -> int:
    """Make those that are backing off due. One under a lease is being tried already."""
    waiting = deliveries.filter(status=Delivery.Status.PENDING).exclude(error__in=["", UNANSWERED])
    return waiting.update(due_at=clock.now(), notes=_with_line(f"Retried by {actor}: {reason}"))


def replay(deliveries: QuerySet[Delivery], *, actor: str, reason: str) -> int:
    """Give the dead letters among these a fresh schedule. The next sweep delivers them."""
    dead = deliveries.filter(status=Delivery.Status.DEAD)
    gone = dead.filter(subscriber__contains=":").exclude(subscriber__in=list(all_subscribers()))
    if kept := gone.first():  # its worker would drop it for good
        raise Conflict(
            f"Nothing was replayed: the endpoint of {kept} is disabled. "
            "Enable it first, or leave its dead letters out."
        )
    return dead.update(
        status=Delivery.Status.PENDING,
        attempts=0,
        due_at=clock.now(),
        notes=_with_line(f"Replayed by {actor}: {reason}"),
    )


@transaction.atomic(using=DEFAULT_DB_ALIAS)
def discard(deliveries: QuerySet[Delivery], *, actor: str, reason: str) -> int:
    dead = deliveries.filter(status=Delivery.Status.DEAD)
    essential = essential_subscribers()
    if kept := dead.filter(subscriber__in=essential).first():
        raise Conflict(
            f"{kept} to {kept.subscriber} keeps two contexts in agreement: it can only be replayed."
        )
    return dead.exclude(subscriber__in=essential).update(
        status=Delivery.Status.DISCARDED,
        due_at=clock.now(),
        notes=_with_line(f"Discarded by {actor}: {reason}"),
    )


@transaction.atomic(using=DEFAULT_DB_ALIAS)
def drop(subscriber: str, statuses: Collection[str], *, reason: str) -> None:
    """Give up on the deliveries to a subscriber that has gone. Its worker drops any that are
    locked just now, or still being relayed."""
    rows = Delivery.objects.filter(subscriber=subscriber, status__in=statuses)
    Delivery.objects.filter(pk__in=rows.select_for_update(skip_locked=True).values("pk")).update(
        status=Delivery.Status.DISCARDED,
        due_at=clock.now(),
        notes=_with_line(f"Dropped: {reason}"),
    )


def _with_line(text: str) -> Concat:
    field = Delivery._meta.get_field("notes")
    return Concat("notes", Value(f"{clock.now():%Y-%m-%d %H:%M} {text}\n"), output_field=field)
