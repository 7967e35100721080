"""Which sagas are failing, at which step and why, before any of them needs an operator."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter
from typing import Any

from django.db.models import Q, TextField
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast
from django.db.models.lookups import GreaterThan

from saga.flows import Flow
from saga.models import Saga


@dataclass(frozen=True, slots=True)
class Failure:
    flow: Flow[Any]
    step: str
    undoing: bool
    count: int
    # Of the saga that has been failing for longest.
    since: datetime
    why: str

    @property
    def summary(self) -> str:
        noun = self.flow.noun if self.count == 1 else self.flow.model._meta.verbose_name_plural
        failing = f"{'is' if self.count == 1 else 'are'} failing"
        where = "to undo" if self.undoing else "at"
        return f"{self.count:,} {noun} {failing} {where} {self.step.replace('_', ' ')}"


def failing(flow: Flow[Any]) -> Q:
    """The sagas whose last attempt at a step, or at any undo that they owe, has failed."""
    found = Q(failing_since__isnull=False)
    for step in flow.steps:
        failures = Cast(KeyTextTransform(step.name, "undos"), TextField())
        found |= Q(GreaterThan(failures, "0"))  # as text, which a damaged row cannot make raise
    return Q(due_at__isnull=False) & found


def steps_of(saga: Saga) -> list[str]:
    """Where this one is failing."""
    if saga.failing_since:
        return [saga.step]
    undos = saga.undos if isinstance(saga.undos, dict) else {}  # a damaged saga is listed too
    return [step for step, failures in undos.items() if failures]


def of(flow: Flow[Any]) -> list[Failure]:
    """Those that need attention are left out, since each has been reported by itself."""
    sagas = flow.model._default_manager.filter(failing(flow), needs_attention=False)
    groups: dict[tuple[str, bool], list[Saga]] = defaultdict(list)
    for saga in sagas.only("id", "step", "undos", "failing_since"):
        for step in steps_of(saga):
            groups[step, saga.undoing].append(saga)
    found = (_failure(flow, step, undoing, group) for (step, undoing), group in groups.items())
    return sorted(filter(None, found), key=lambda failure: failure.since)


def _failure(flow: Flow[Any], step: str, undoing: bool, sagas: list[Saga]) -> Failure | None:
    if undoing:
        worst = max(sagas, key=lambda saga: saga.undos[step])
    else:
        worst = min(sagas, key=attrgetter("failing_since"))
    failed = worst.timeline.filter(step=step, outcome="failed").reverse()
    if not (latest := failed.first()):
        return None
    # An undo keeps only the count of its failures in a row, so the journal says when they began.
    since = worst.failing_since or (failed[worst.undos[step] - 1 :].first() or latest).at
    return Failure(flow, step, undoing, len(sagas), since, latest.detail)
