"""The dispatcher: claims the sagas that are due, as cohorts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID, uuid4

from django.conf import settings
from django.utils import timezone

from orders.saga import metrics, store
from orders.saga.rules import SUSPECT_AFTER_LOST_LEASES, remaining
from orders.saga.state import Saga
from orders.saga.steps import Flow, S


@dataclass(frozen=True, slots=True)
class Cohort:
    token: UUID
    steps: tuple[str, ...]  # only those that some member still has to run
    size: int


def claim(flow: Flow[S]) -> list[Cohort]:
    """Claim what is due, under new tokens, unless enough chains are in flight already."""
    sagas, now = flow.model._default_manager, timezone.now()
    # A chain that has missed a renewal is probably dead, and must not keep new orders waiting.
    renewed = now + timedelta(seconds=settings.SHOP_LEASE_SECONDS / 2)
    in_flight = sagas.filter(token__isnull=False, straggling=False, due_at__gt=renewed)
    room = settings.SHOP_CHAINS_IN_FLIGHT - len(in_flight.values_list("token").distinct())
    if room <= 0:
        return []
    due = sagas.filter(due_at__lte=now).order_by("due_at").select_for_update(skip_locked=True)
    with store.changing(flow, lambda: due[: settings.SHOP_COHORT_SIZE]) as (claimed, rules):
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


def _plan(flow: Flow[S], members: Sequence[Saga]) -> tuple[str, ...]:
    needed = {name for saga in members for name in remaining(saga)}
    known = [step.name for step in flow.steps if step.name in needed]
    if members[0].undoing:
        known.reverse()
    return (*known, *sorted(needed.difference(known)))
