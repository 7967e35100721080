"""The Celery side of the engine: one dispatch task, and a chain of step tasks for each cohort."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from math import sqrt
from typing import Any
from uuid import UUID

from celery import Task, chain, signals
from django.conf import settings
from django.db import transaction

from saga import alerts, claims
from saga.flows import Flow, registered
from saga.lull import Lull
from saga.models import Saga
from saga.runner import Runner
from shop.background.trigger import BROKER_OUTAGES, Trigger, stopping, task_trigger
from shop.celery import app, every
from shop.db import clock
from shop.db.connections import OUTAGES, release_connections

# Under load the dispatcher rests between claims, so that cohorts grow. A lone saga never waits.
# Going by the square root of a claim's size makes the rest settle in proportion to the load.
REST_SECONDS, LONGEST_REST_SECONDS = 0.035, 0.4


class Engine[S: Saga]:
    """One flow's share of a process. It claims in a thread of its own, so it delays no other."""

    def __init__(self, flow: Flow[S]) -> None:
        self.flow = flow
        self.dispatcher = Trigger(f"dispatcher of {flow.name}", self._dispatch)
        self.runner = Runner(flow, self.dispatcher)
        self.trigger = task_trigger(dispatch.name, flow.name)
        self.lull = Lull()
        self._unsent: deque[claims.Cohort] = deque()  # stored claimed
        self._sender = Trigger(f"sender of {flow.name}", self._send_unsent)

    def notify(self) -> None:
        """From any process: ask a worker to look for sagas that are due."""
        self.trigger.notify()

    def start(self, sagas: Sequence[S], store: Callable[[Sequence[S]], list[S]]) -> list[S]:
        """In the caller's transaction. `store` inserts sagas, and returns those that were new.

        In a lull there is nobody to share a cohort with, so a lone one skips the dispatcher.
        """
        for saga in sagas:  # an attempt that failed may have claimed it
            saga.token, saga.due_at = None, clock.now()
        alone = self.lull.use(sagas[0].id) and len(sagas) == 1
        cohort = claims.claim_unstored(self.flow, sagas[0]) if alone else None
        new = store(sagas)
        if cohort and new:
            transaction.on_commit(partial(self._send_soon, cohort), using=self.flow.alias)
            return new
        for _saga in new:  # the trigger paces itself by how often it is notified
            transaction.on_commit(self.notify, using=self.flow.alias)
        return new

    def hand_back(self) -> None:
        """When the process stops: whatever it is working on, or has claimed and not yet sent."""
        leases = self.runner.leases
        if tokens := [*leases.alive, *(cohort.token for cohort in self._unsent.copy())]:
            leases.hand_back(tokens)

    def _send_soon(self, cohort: claims.Cohort) -> None:
        """From another thread, so that no request waits for the broker."""
        self._unsent.append(cohort)
        self._sender.notify()

    def _send_unsent(self, notifications: int) -> float:
        self._send([self._unsent.popleft() for _ in range(len(self._unsent))])
        return 0

    def _dispatch(self, notifications: int) -> float:
        cohorts = claims.claim(self.flow)
        for cohort in cohorts:
            self.runner.handover.leave(cohort.token, cohort.members, as_of=cohort.claimed_at)
        self._send(cohorts)
        claimed = sum(cohort.size for cohort in cohorts)
        if claimed >= settings.SHOP_COHORT_SIZE:
            self.dispatcher.notify()
            return 0
        return min(REST_SECONDS * sqrt(max(claimed - 1, 0)), LONGEST_REST_SECONDS)

    def _send(self, cohorts: Sequence[claims.Cohort]) -> None:
        name = self.flow.name
        release_connections()
        for index, cohort in enumerate(cohorts):
            try:
                chain(*(run_step.si(name, str(cohort.token), step) for step in cohort.steps))()
            except BROKER_OUTAGES:
                self.runner.leases.hand_back([unsent.token for unsent in cohorts[index:]])
                raise


@cache
def engine_of(flow: Flow[Any]) -> Engine[Any]:
    return Engine(flow)


def engines() -> list[Engine[Any]]:
    return [engine_of(flow) for flow in registered().values()]


@every(settings.SHOP_SWEEP_SECONDS)
def dispatch(flow: str = "") -> None:
    for engine in engines():
        if flow in ("", engine.flow.name):
            engine.dispatcher.notify()


@app.task(bind=True)
def run_step(task: Task[..., None], flow: str, token: str, step: str) -> None:
    last = not task.request.chain or stopping.is_set()
    if not engine_of(registered()[flow]).runner.run(UUID(token), step, last=last):
        task.request.chain = None


@every(5 * settings.SHOP_SWEEP_SECONDS)
def raise_alerts() -> None:
    for flow in registered().values():
        alerts.trigger(flow).notify()


@signals.worker_init.connect
def make_room_for_every_flow(sender: Any, **kwargs: Any) -> None:
    """However slow one flow's chains are, the others find threads. Those start only when needed."""
    sender.concurrency += settings.SHOP_CHAINS_IN_FLIGHT * (len(engines()) - 1)


@signals.worker_shutdown.connect
def hand_back(**kwargs: Any) -> None:
    for engine in engines():
        with suppress(*OUTAGES):
            engine.hand_back()
