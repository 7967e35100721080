"""The one transaction in which sagas change: state, journal and events commit together."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from saga.rules import Rules
from saga.state import CHANGING, Saga, Status
from saga.steps import Flow, Milestone, S
from shop.db import bulk


@contextmanager
def changing(flow: Flow[S], lock: Callable[[], Iterable[S]]) -> Iterator[tuple[list[S], Rules]]:
    """Yields the rows that `lock` takes. Being fresh, they show every request made so far."""
    with transaction.atomic(using=flow.alias):
        sagas = list(lock())
        before = [_milestones(saga) for saga in sagas]
        rules = Rules(flow, timezone.now())
        yield sagas, rules
        bulk.update(sagas, CHANGING)
        bulk.insert(rules.journal)
        reached = [
            (saga, milestone)
            for saga, earlier in zip(sagas, before, strict=True)
            for milestone in _milestones(saga)
            if milestone not in earlier
        ]
        if reached:
            flow.announce(reached)


def _milestones(saga: Saga) -> list[Milestone]:
    holds: dict[Milestone, bool] = {
        "confirmed": saga.status == Status.CONFIRMED,
        "cancelled": saga.status == Status.CANCELLED,
        "needs_attention": saga.needs_attention,
    }
    return [milestone for milestone, reached in holds.items() if reached]
