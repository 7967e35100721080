"""The barrier: what makes a participant's do and undo safe to repeat, delay and reorder.

One row a saga is inserted and locked first, in the transaction that does the work. A repeated
do finds its stored answer. An undo that finds nothing leaves the row as a tombstone, and a do that
comes after an undo is refused.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar
from uuid import UUID

from django.db import models, transaction

from saga.outcomes import Answers, Done, Outcome, Refused
from shop.db import bulk, clock
from shop.db.router import alias_of

TOO_LATE = Refused("cancelled_on_request", "This step was already undone.")


class Barrier(models.Model):
    """A subclass declares its primary key, which is its saga's id: `order_id` in checkout."""

    class State(models.TextChoices):
        OPEN = "open"  # only a step that calls a provider commits a row in this state
        DONE = "done"
        REFUSED = "refused"
        UNDONE = "undone"

    # The participant's own fields that its do and undo may change.
    changing: ClassVar[tuple[str, ...]] = ()

    state = models.CharField(max_length=8, choices=State, default=State.OPEN)
    refusal_code = models.CharField(max_length=32, blank=True)
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(default=clock.now)

    class Meta:
        abstract = True

    def accept(self, detail: str) -> None:
        self.state, self.detail = self.State.DONE, detail

    def refuse(self, code: str, detail: str) -> None:
        self.state, self.refusal_code, self.detail = self.State.REFUSED, code, detail

    def answer(self) -> Outcome:
        """The stored answer to a do."""
        assert self.state != self.State.OPEN
        if self.state == self.State.DONE:
            return Done(self.detail)
        return Refused(self.refusal_code, self.detail) if self.refusal_code else TOO_LATE


@contextmanager
def entered[B: Barrier](drafts: Sequence[B]) -> Iterator[list[B]]:
    """A transaction that holds each draft's row, in the drafts' order, and saves changes to them.

    Where a saga has a row already, that row takes the draft's place.
    """
    model = type(drafts[0])
    with transaction.atomic(using=alias_of(model._meta.app_label)):
        rows = list(drafts)
        if bulk.insert(sorted(rows, key=lambda row: row.pk), skip_existing=True) < len(rows):
            stored = {row.pk: row for row in bulk.fetch(model, [d.pk for d in drafts], lock=True)}
            rows = [stored[draft.pk] for draft in drafts]
        with saving(rows):
            yield rows


@contextmanager
def locked[B: Barrier](model: type[B], ids: Iterable[UUID]) -> Iterator[list[B]]:
    """A transaction that holds those of these rows that exist, and saves changes to them."""
    with transaction.atomic(using=alias_of(model._meta.app_label)):
        rows = bulk.fetch(model, list(ids), lock=True)
        with saving(rows):
            yield rows


@contextmanager
def saving(rows: Sequence[Barrier]) -> Iterator[None]:
    fields = ("state", "refusal_code", "detail", *(rows[0].changing if rows else ()))
    before = [[getattr(row, field) for field in fields] for row in rows]
    yield
    changed = [
        row
        for row, old in zip(rows, before, strict=True)
        if [getattr(row, field) for field in fields] != old
    ]
    bulk.update(changed, fields)


def do[B: Barrier](drafts: Sequence[B], work: Callable[[list[B]], None]) -> Answers:
    """Have `work` accept or refuse the rows that are new, and answer for all of them."""
    with entered(drafts) as rows:
        if new := [row for row in rows if row.state == Barrier.State.OPEN]:
            work(new)
    return {row.pk: row.answer() for row in rows}


def undo[B: Barrier](
    model: type[B], ids: Sequence[UUID], work: Callable[[list[B]], None], *, detail: str
) -> Answers:
    """Have `work` reverse the rows that are done, and leave a tombstone for every saga."""
    with entered([model(pk=id) for id in ids]) as rows:
        done = [row for row in rows if row.state == Barrier.State.DONE]
        if done:
            work(done)
        for row in rows:
            row.state = Barrier.State.UNDONE
    reversed_now = {row.pk for row in done}
    return {id: Done(detail if id in reversed_now else "Nothing to undo.") for id in ids}
