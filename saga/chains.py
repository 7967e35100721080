"""The Celery side of the engine: a dispatch task, and a chain of step tasks for each cohort."""

from contextlib import suppress
from math import sqrt
from typing import Any
from uuid import UUID

from celery import Task, chain, signals
from django.conf import settings

from saga import claims
from saga.runner import Runner
from saga.steps import Flow
from shop.background.trigger import BROKER_OUTAGES, Trigger, stopping, task_trigger
from shop.celery import app, every
from shop.db.connections import OUTAGES

# Under load the dispatcher rests between claims, so that cohorts grow. A lone order never waits.
# Going by the square root of a claim's size makes the rest settle in proportion to the load.
REST_SECONDS, LONGEST_REST_SECONDS = 0.035, 0.4


class Engine:
    """Registers a flow's tasks. `notify()` asks a worker to look for due sagas."""

    def __init__(self, flow: Flow[Any]) -> None:
        self.flow = flow
        self.dispatcher = Trigger("dispatcher", self._dispatch)
        self.runner = Runner(flow, self.dispatcher)

        @every(settings.SHOP_SWEEP_SECONDS)
        def dispatch() -> None:
            self.dispatcher.notify()

        @app.task(bind=True)
        def run_step(task: "Task[..., None]", token: str, step: str) -> None:
            last = not task.request.chain or stopping.is_set()
            if not self.runner.run(UUID(token), step, last=last):
                task.request.chain = None

        self.run_step = run_step
        self.trigger = task_trigger(dispatch.name)
        signals.worker_shutdown.connect(self._hand_back, weak=False)

    def notify(self) -> None:
        self.trigger.notify()

    def _dispatch(self, notifications: int) -> float:
        cohorts = claims.claim(self.flow)
        for index, cohort in enumerate(cohorts):
            try:
                chain(*(self.run_step.si(str(cohort.token), step) for step in cohort.steps))()
            except BROKER_OUTAGES:
                self.runner.leases.hand_back([unsent.token for unsent in cohorts[index:]])
                raise
        claimed = sum(cohort.size for cohort in cohorts)
        if claimed >= settings.SHOP_COHORT_SIZE:
            self.dispatcher.notify()
            return 0
        return min(REST_SECONDS * sqrt(max(claimed - 1, 0)), LONGEST_REST_SECONDS)

    def _hand_back(self, **kwargs: Any) -> None:
        with suppress(*OUTAGES):
            self.runner.leases.hand_back(list(self.runner.leases.alive))
