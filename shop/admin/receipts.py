"""A form takes effect once, and forms about one subject take effect one after another.

The effect commits in some context's database, and may call a provider, so no transaction can hold
both it and its receipt. The receipt commits first: after a crash it stands, and refuses a repeat.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DEFAULT_DB_ALIAS, DatabaseError, IntegrityError, transaction
from django.db.models import Max

from shop.db import clock
from shop.db.connections import release_connections
from shop.errors import Conflict, Rejected
from shop.models import Receipt

State = Receipt.State

LEASE = timedelta(minutes=2)  # no request runs so long, so its process has died
PATIENCE_SECONDS, POLL_SECONDS = 15, 0.05


class Repeated(Exception):
    def __init__(self, earlier: Receipt) -> None:
        self.earlier = earlier


class Busy(Conflict):
    def __init__(self) -> None:
        super().__init__("An earlier request about this is still under way. Try again shortly.")


@contextmanager
def turn(receipt: Receipt, *, repeatable: bool = False) -> Iterator[None]:
    """Hold the receipt's subject. Unless the body calls `finish`, the form may be sent again.

    `repeatable` says that the effect knows the key too, so one that was interrupted can run again.
    """
    _claim(receipt, repeatable=repeatable)
    running = Receipt.objects.filter(pk=receipt.pk, state=State.RUNNING)
    try:
        yield
    except Rejected:
        running.delete()
        raise
    except Exception:
        with suppress(DatabaseError):  # then the lease runs out, to the same end
            running.update(state=State.INTERRUPTED)
        raise
    running.delete()


def finish(receipt: Receipt, message: str, location: str) -> None:
    receipt.state, receipt.message, receipt.location = State.DONE, message, location
    receipt.save()


def newest() -> int:
    """A mark that every later receipt lies above."""
    return Receipt.objects.aggregate(newest=Max("pk"))["newest"] or 0


def overtaking(receipt: Receipt, *, after: int) -> Receipt | None:
    """The last form about the same subject that was sent since that mark."""
    others = Receipt.objects.filter(subject=receipt.subject, pk__gt=after).exclude(pk=receipt.pk)
    return others.order_by("pk").last()


def _claim(receipt: Receipt, *, repeatable: bool) -> None:
    same = Receipt.objects.filter(key=receipt.key, values=receipt.values)
    holder = Receipt.objects.filter(subject=receipt.subject, state=State.RUNNING)
    for _ in range(int(PATIENCE_SECONDS / POLL_SECONDS)):
        holder.filter(sent_at__lt=clock.now() - LEASE).update(state=State.INTERRUPTED)
        if repeatable:
            same.filter(state=State.INTERRUPTED).delete()
        if earlier := same.exclude(state=State.RUNNING).first():
            raise Repeated(earlier)
        with suppress(IntegrityError), transaction.atomic(using=DEFAULT_DB_ALIAS):
            receipt.save(force_insert=True)
            return
        release_connections()  # the form that has the turn needs one to finish
        time.sleep(POLL_SECONDS)
    raise Busy
