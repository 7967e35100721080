"""The one transaction in which sagas change: state, journal and events commit together."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from django.db import transaction

from saga import alerts, metrics
from saga.flows import Flow
from saga.models import CHANGING, Attention, Milestone, Phase, Saga
from saga.rules import Rules
from shop.db import bulk, clock
from shop.db.connections import OUTAGES
from shop.errors import describe

logger = logging.getLogger(__name__)


def change[S: Saga, T](
    flow: Flow[S], lock: Callable[[], Sequence[S]], apply: Callable[[Sequence[S], Rules], T]
) -> T:
    """Apply rules to the rows that `lock` takes. Being fresh, they show every request so far.

    If that raises, the sagas to blame are set aside, and `apply` is run again for the others.
    """
    try:
        with transaction.atomic(using=flow.alias):
            return _transition(flow, lock(), apply)
    except OUTAGES:
        raise
    except Exception:
        if not (damaged := _set_aside(flow, lock, apply)):
            raise
    with transaction.atomic(using=flow.alias):
        return _transition(flow, [saga for saga in lock() if saga.pk not in damaged], apply)


def _transition[S: Saga, T](
    flow: Flow[S], sagas: Sequence[S], apply: Callable[[Sequence[S], Rules], T]
) -> T:
    result, reached = _save(flow, sagas, apply)
    if reached:
        flow.announce(reached)
    return result


def _save[S: Saga, T](
    flow: Flow[S], sagas: Sequence[S], apply: Callable[[Sequence[S], Rules], T]
) -> tuple[T, list[tuple[S, Milestone]]]:
    before = [(saga.phase, saga.step, _outwardly(saga)) for saga in sagas]
    needy = [saga.id for saga in sagas if saga.needs_attention]
    stored = bulk.fetch(flow.model.attention_model(), needy, by="saga_id")
    rules = Rules(flow, clock.now(), stored)

    result = apply(sagas, rules)

    reached: list[tuple[S, Milestone]] = []
    for saga, (phase, step, seen) in zip(sagas, before, strict=True):
        if saga.stamped and _outwardly(saga) != seen:
            setattr(saga, saga.stamped, rules.now)
        if (saga.phase, saga.step) != (phase, step):
            saga.derive()
        if saga.phase != phase:
            reached.append((saga, Phase(saga.phase)))
    if reached:
        phases = [str(phase) for _, phase in reached]
        transaction.on_commit(partial(metrics.count_phases, flow.name, phases), using=flow.alias)
    bulk.update(sagas, (*CHANGING, *flow.model.derived))
    bulk.insert(rules.journal)
    if raised := _save_causes(flow, stored, rules):
        by_id = {saga.id: saga for saga in sagas}
        reached += [(by_id[cause.saga_id], cause) for cause in raised]
    return result, reached


def _outwardly(saga: Saga) -> tuple[object, ...]:
    """Leases, attempts and polls come and go without changing this."""
    return saga.phase, saga.step, saga.awaiting, saga.action_url, saga.needs_attention


def _save_causes[S: Saga](
    flow: Flow[S], stored: Sequence[Attention], rules: Rules
) -> list[Attention]:
    """Returns those that are new."""
    standing = {each.pk: each for causes in rules.causes.values() for each in causes.values()}
    if ended := [each.pk for each in stored if each.pk not in standing]:
        flow.model.attention_model()._default_manager.filter(pk__in=ended).delete()
    kept = [standing.pop(each.pk) for each in stored if each.pk in standing]
    bulk.update(kept, ["message"])
    if bulk.insert(raised := list(standing.values())):
        transaction.on_commit(alerts.trigger(flow).notify, using=flow.alias)
    return raised


def _set_aside[S: Saga](
    flow: Flow[S], lock: Callable[[], Sequence[S]], apply: Callable[[Sequence[S], Rules], object]
) -> set[int]:
    """Rehearse the change for each saga alone. Returns the keys of those for which it raises."""
    damaged = set()
    with transaction.atomic(using=flow.alias):
        for saga in lock():
            try:
                with transaction.atomic(using=flow.alias):
                    _transition(flow, [saga], apply)
                    transaction.set_rollback(True, using=flow.alias)
            except OUTAGES:
                raise
            except Exception as error:
                logger.exception("%s %s is set aside", flow.name, saga.id)
                _put_before_operator(flow, saga.pk, describe(error))
                damaged.add(saga.pk)
    return damaged


def _put_before_operator[S: Saga](flow: Flow[S], pk: int, error: str) -> None:
    fresh = bulk.fetch(flow.model, [pk])
    _, reached = _save(flow, fresh, lambda sagas, rules: rules.set_aside(sagas[0], error))
    # Announcing may be the very thing that raises. The alert does not depend on it.
    with suppress(Exception), transaction.atomic(using=flow.alias):
        flow.announce(reached)
