"""Claims the sagas of one flow that are due, as cohorts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID, uuid4

from django.conf import settings
from django.db import connections

from saga import metrics, store
from saga.flows import Flow
from saga.models import Saga
from saga.rules import SUSPECT_AFTER_LOST_LEASES, Rules, undo_order
from shop.db import bulk, clock

# A chain that has missed a renewal is probably dead, and must not keep new sagas waiting. Nor must
# those that skipped the dispatcher: enough processes in a lull would leave it no room for good.
WORK_AND_CHAINS = """
    SELECT EXISTS (SELECT 1 FROM "{table}" WHERE due_at <= %s), count(DISTINCT token)
    FROM "{table}" WHERE token IS NOT NULL AND token <> id AND NOT straggling AND due_at > %s
"""


@dataclass(frozen=True, slots=True)
class Cohort:
    token: UUID
    steps: tuple[str, ...]  # only those that some member still has to run
    members: Sequence[Any]
    claimed_at: datetime

    @property
    def size(self) -> int:
        return len(self.members)


def claim[S: Saga](flow: Flow[S]) -> list[Cohort]:
    """Claim what is due, under new tokens, unless enough of its chains are in flight already."""
    if (room := _room(flow)) <= 0:
        return []
    cohorts = store.change(flow, lambda: _due(flow), lambda due, rules: _form(due, rules, room))
    for cohort in cohorts:
        metrics.cohort_size.record(cohort.size, {"flow": flow.name})
    return cohorts


def claim_unstored[S: Saga](flow: Flow[S], saga: S) -> Cohort:
    """Claim a new saga before it is stored, which saves it a message and a commit.

    Its id is its token, which tells this claim from the dispatcher's.
    """
    rules = Rules(flow, clock.now())
    rules.hold(saga, saga.id)
    return Cohort(saga.id, _plan(flow, [saga]), [saga], rules.now)


def oldest_due[S: Saga](flow: Flow[S]) -> datetime | None:
    waiting = flow.model._default_manager.filter(due_at__isnull=False).order_by("due_at")
    due_at: datetime | None = waiting.values_list("due_at", flat=True).first()
    return due_at


def _form(due: Sequence[Saga], rules: Rules, room: int) -> list[Cohort]:
    groups: dict[object, list[Saga]] = defaultdict(list)
    for saga in due:
        due_at = saga.due_at
        rules.take_up(saga)
        if saga.due_at:  # or else it had nothing to undo
            saga.token, saga.straggling, saga.due_at = None, False, due_at  # if it finds no room
            alone = saga.lost_leases >= SUSPECT_AFTER_LOST_LEASES
            failing = bool(saga.failing_since or any(saga.undos.values()))  # so probably slow
            groups[saga.id if alone else (saga.undoing, failing)].append(saga)

    cohorts = []
    for members in list(groups.values())[:room]:
        members.sort(key=lambda saga: saga.number)  # the oldest is served first
        cohorts.append(Cohort(uuid4(), _plan(rules.flow, members), members, rules.now))
        for saga in members:
            rules.hold(saga, cohorts[-1].token)
    return cohorts


def _room[S: Saga](flow: Flow[S]) -> int:
    """How many chains to start. This one statement is all that an idle flow costs."""
    moments = [_moment(flow), _moment(flow, seconds_ahead=settings.SHOP_LEASE_SECONDS / 2)]
    with connections[flow.alias].cursor() as cursor:
        cursor.execute(WORK_AND_CHAINS.format(table=flow.model._meta.db_table), moments)
        any_due, in_flight = cursor.fetchone()
    return int(settings.SHOP_CHAINS_IN_FLIGHT - in_flight) if any_due else 0


def _due[S: Saga](flow: Flow[S]) -> list[S]:
    return bulk.select(
        flow.model,
        "WHERE due_at <= %s ORDER BY due_at LIMIT %s",
        [_moment(flow), settings.SHOP_COHORT_SIZE],
        lock="FOR NO KEY UPDATE SKIP LOCKED",
    )


def _moment[S: Saga](flow: Flow[S], *, seconds_ahead: float = 0) -> Any:
    moment = clock.now() + timedelta(seconds=seconds_ahead)
    return connections[flow.alias].ops.adapt_datetimefield_value(moment)


def _plan[S: Saga](flow: Flow[S], members: Sequence[Saga]) -> tuple[str, ...]:
    needed = {name for saga in members for name in _tasks(flow, saga)}
    known = [step.name for step in flow.steps if step.name in needed]
    if members[0].undoing:
        known.reverse()
    return (*known, *sorted(needed.difference(known)))


def _tasks[S: Saga](flow: Flow[S], saga: Saga) -> list[str]:
    """The steps that it will need a task for in this pass, if all goes well."""
    names: list[str] = undo_order(saga) if saga.undoing else saga.steps
    later = names[names.index(saga.step) + 1 :]
    return [saga.step, *(name for name in later if saga.undoing or flow.does_work(name))]
