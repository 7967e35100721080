"""The dispatcher: claims the sagas that are due, as cohorts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from django.conf import settings
from django.db import connections
from django.utils import timezone

from saga import metrics, store
from saga.rules import SUSPECT_AFTER_LOST_LEASES, remaining
from saga.state import Saga
from saga.steps import Flow, S
from shop.db import bulk


@dataclass(frozen=True, slots=True)
class Cohort:
    token: UUID
    steps: tuple[str, ...]  # only those that some member still has to run
    size: int


def claim(flow: Flow[S]) -> list[Cohort]:
    """Claim what is due, under new tokens, unless enough chains are in flight already."""
    if (room := settings.SHOP_CHAINS_IN_FLIGHT - _chains_in_flight(flow)) <= 0:
        return []
    with store.changing(flow, lambda: _due(flow)) as (claimed, rules):
        groups: dict[bool | UUID, list[S]] = defaultdict(list)
        for saga in claimed:
            due_at = saga.due_at
            rules.take_up(saga)
            saga.token, saga.straggling, saga.due_at = None, False, due_at  # if it finds no room
            alone = saga.lost_leases >= SUSPECT_AFTER_LOST_LEASES
            groups[saga.id if alone else saga.undoing].append(saga)
        cohorts = []
        for members in list(groups.values())[:room]:
            cohorts.append(Cohort(uuid4(), _plan(flow, members), len(members)))
            for saga in members:
                rules.hold(saga, cohorts[-1].token)
            metrics.cohort_size.record(len(members))
    return cohorts


def _chains_in_flight(flow: Flow[S]) -> int:
    """One that has missed a renewal is probably dead, and must not keep new orders waiting."""
    with connections[flow.alias].cursor() as cursor:
        cursor.execute(
            f"SELECT count(DISTINCT token) FROM {flow.model._meta.db_table} "
            "WHERE token IS NOT NULL AND NOT straggling AND due_at > %s",
            [_moment(flow, seconds_ahead=settings.SHOP_LEASE_SECONDS / 2)],
        )
        return int(cursor.fetchone()[0])


def _due(flow: Flow[S]) -> list[S]:
    return bulk.select(
        flow.model,
        "WHERE due_at <= %s ORDER BY due_at LIMIT %s",
        [_moment(flow), settings.SHOP_COHORT_SIZE],
        lock="FOR NO KEY UPDATE SKIP LOCKED",
    )


def _moment(flow: Flow[S], *, seconds_ahead: float = 0) -> Any:
    moment = timezone.now() + timedelta(seconds=seconds_ahead)
    return connections[flow.alias].ops.adapt_datetimefield_value(moment)


def _plan(flow: Flow[S], members: Sequence[Saga]) -> tuple[str, ...]:
    needed = {name for saga in members for name in remaining(saga)}
    known = [step.name for step in flow.steps if step.name in needed]
    if members[0].undoing:
        known.reverse()
    return (*known, *sorted(needed.difference(known)))
