"""The event feed: orders' outbox, in an order that a cursor can follow.

Ids and times do not commit in order, so a cursor over them would pass an event that commits late.
Here an event gets its position only after it has committed, from whichever reader first wants it.
Readers give out positions one at a time, so those appear in order, and publishing pays nothing.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet

from orders.models import Feed, OutboxEvent
from shop.celery import every
from shop.db import bulk, clock, locks
from shop.delivery import pruning
from shop.errors import Gone, Invalid
from shop.events.outbox import relay_trigger

KEPT_FOR = timedelta(days=30)
# A position, and the end of its event's id, which tells if a restore has given it to another.
CURSOR = re.compile(r"([0-9]{1,18})(?:-([0-9a-f]{8}))?")


@dataclass(frozen=True, slots=True)
class Page:
    events: Sequence[OutboxEvent]
    cursor: str


class CursorExpired(Gone):
    code = "cursor_expired"

    def __init__(self, why: str) -> None:
        super().__init__(f"{why} Read the orders again, and start without a cursor.", field="after")


def read(after: str, *, limit: int) -> Page:
    """From the oldest event if there is no cursor. An empty page keeps the cursor where it is."""
    position = _position_of(after) if after else _feed().pruned_to
    events = _after(position, limit)
    if len(events) < limit:
        _number(_unnumbered()[:limit])
        events = _after(position, limit)
    if position < _feed().pruned_to:  # asked last, since pruning may have run meanwhile
        if not after:
            return read(after, limit=limit)
        raise CursorExpired(f"Events after this cursor were over {KEPT_FOR.days} days old.")
    if not events:
        return Page([], after or str(position))
    return Page(events, f"{events[-1].position}-{_mark(events[-1])}")


@every(3600)
def prune() -> None:
    """Events that nobody has read get positions too, so that a cursor before them expires."""
    too_old = clock.now() - KEPT_FOR
    while _number(_unnumbered().filter(occurred_at__lt=too_old)[: pruning.BATCH_SIZE]):
        pass
    with transaction.atomic(using="orders"):
        feed = _feed(lock=True)
        young = _numbered().filter(position__gt=feed.pruned_to, occurred_at__gte=too_old)
        feed.pruned_to = (young.values_list("position", flat=True).first() or feed.last + 1) - 1
        feed.save()
    pruning.delete(OutboxEvent.objects.filter(position__lte=feed.pruned_to, relayed=True))


def _position_of(cursor: str) -> int:
    if not (match := CURSOR.fullmatch(cursor)):
        raise Invalid("Give the `cursor` of an earlier reply, or leave this out.", field="after")
    position, event = int(match[1]), _numbered().filter(position=int(match[1])).first()
    replaced = event and match[2] not in (None, _mark(event))
    if replaced or (event is None and position > _feed().last):
        raise CursorExpired("This cursor is another shop's, or newer than a restored backup.")
    return position


def _mark(event: OutboxEvent) -> str:
    return event.id.hex[-8:]


def _after(position: int, limit: int) -> list[OutboxEvent]:
    return list(_numbered().filter(position__gt=position)[:limit])


def _numbered() -> QuerySet[OutboxEvent]:
    return OutboxEvent.objects.filter(position__isnull=False).order_by("position")


def _unnumbered() -> QuerySet[OutboxEvent]:
    return OutboxEvent.objects.filter(position=None).order_by("occurred_at", "id")


def _feed(*, lock: bool = False) -> Feed:
    if lock:
        return Feed.objects.select_for_update().get_or_create(pk=1)[0]
    return Feed.objects.first() or Feed()


def _number(waiting: QuerySet[OutboxEvent]) -> int:
    """Returns how many got a position. The relay locks events too, but mostly for a moment."""
    if not waiting.exists():
        return 0
    return locks.without_stalling(
        lambda: _give_positions(waiting.all(), skip_locked=False),
        otherwise=lambda: _give_positions(waiting.all(), skip_locked=True),
    )


@transaction.atomic(using="orders")
def _give_positions(waiting: QuerySet[OutboxEvent], *, skip_locked: bool) -> int:
    """An event that is skipped holds back the later ones of its own order, and no other."""
    feed, events = _feed(lock=True), list(waiting)
    wanted = bulk.having(OutboxEvent, "id", [e.id for e in events])
    held = set(wanted.select_for_update(skip_locked=skip_locked).values_list("id", flat=True))
    numbered, behind = [], set()
    for event in events:
        if event.id in held and event.order_id not in behind:
            event.position = feed.last = feed.last + 1
            numbered.append(event)
        else:
            behind.add(event.order_id)
    bulk.update(numbered, ["position"])
    feed.save()
    if not all(event.relayed for event in events):  # the relay skips what it finds locked
        transaction.on_commit(relay_trigger("orders").notify, using="orders")
    return len(numbered)
