"""Runs one step for one cohort, and records each member's outcome under the cohort's token."""

import logging
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import partial
from uuid import UUID, uuid4

from saga import metrics, store
from saga.flows import Flow
from saga.handover import Handover
from saga.leases import Leases
from saga.models import Saga
from saga.outcomes import Answers, Done, Failed, Outcome, Straggler
from saga.rules import Rules
from shop.background import hints
from shop.background.isolation import isolating
from shop.background.trigger import Trigger
from shop.db import bulk, locks
from shop.db.connections import release_connections
from shop.errors import describe
from shop.telemetry import spans

logger = logging.getLogger(__name__)

# Few, because each takes database connections.
concluders = ThreadPoolExecutor(2, thread_name_prefix="straggler")


class Runner[S: Saga]:
    def __init__(self, flow: Flow[S], dispatcher: Trigger) -> None:
        self.flow, self.dispatcher = flow, dispatcher
        self.leases = Leases(flow)
        self.handover = Handover[S]()

    def run(self, token: UUID, step: str, *, last: bool) -> bool:
        """True if anyone is still in the cohort. A token that was taken away finds nobody."""
        members = [
            saga
            for saga in self.handover.take(token)
            or bulk.fetch(self.flow.model, [token], by="token")
            if saga.step == step and (saga.undoing or not saga.cancel_requested)
        ]
        release_connections()
        with self.leases.renewing(token):
            answers = self._attempt(step, members) if members else {}
        return self._record(token, step, answers, last=last)

    def _attempt(self, step: str, sagas: Sequence[S]) -> Answers:
        began, action = time.monotonic(), "undo" if sagas[0].undoing else "do"
        with spans.span(f"{action} {step}", ((s.subject, s.traceparent) for s in sagas)) as span:
            answers = isolating(
                lambda some: self._perform(step, some),
                sagas,
                key=lambda saga: saga.id,
                failure=lambda error: Failed(describe(error)),
            )
            for saga in sagas if span.is_recording() else ():
                outcome = type(answers[saga.id]).__name__.lower()
                span.add_event(outcome, {"shop.order_id": str(saga.subject)})
        labels = {"flow": self.flow.name, "step": step}
        metrics.step_duration.record(time.monotonic() - began, labels | {"action": action})
        return answers

    def _perform(self, name: str, sagas: Sequence[S]) -> Answers:
        if (step := self.flow.by_name.get(name)) is None:
            return {saga.id: Failed(f"This release has no step {name}.") for saga in sagas}
        act, command = (
            (step.undo, step.undo_command) if sagas[0].undoing else (step.do, step.command)
        )
        if act is None:
            return {saga.id: Done() for saga in sagas}
        answers = act([command(saga) for saga in sagas])
        if not all(isinstance(answers.get(saga.id), Outcome | Straggler) for saga in sagas):
            raise TypeError(f"The step {name} must give an outcome for each id.")
        return {saga.id: answers[saga.id] for saga in sagas}

    def _record(self, token: UUID, step: str, answers: Answers, *, last: bool) -> bool:
        def apply(sagas: Sequence[S], rules: Rules) -> tuple[Sequence[S], datetime]:
            for saga in sagas:
                # If this message is a repeat, the other run may have moved the saga on already.
                answer = answers.get(saga.id) if saga.step == step else None
                if isinstance(answer, Straggler):
                    rules.hold(saga, uuid4(), straggling=True)
                    continue
                if answer is not None:
                    rules.record(saga, answer)
                elif saga.step == step:  # it did not run, having been asked to cancel
                    rules.let_go(saga)
                else:
                    rules.hold(saga, token)
                if last and saga.token:
                    rules.let_go(saga)
            return sagas, rules.now

        def change(how: str = "") -> tuple[Sequence[S], datetime]:
            return store.change(self.flow, partial(self._lock, token, how), apply)

        # The rest go on. One that stays locked runs this step again when its lease ends.
        sagas, now = locks.without_stalling(change, otherwise=lambda: change("SKIP LOCKED"))

        release_connections()  # Redis comes next, and may be slow
        hints.give([saga.id for saga in sagas if saga.token is None])
        if failed := sum(isinstance(answer, Failed) for answer in answers.values()):
            metrics.retries.add(failed, {"flow": self.flow.name, "step": step})
        for saga in sagas:
            if saga.straggling and saga.token and isinstance(slow := answers[saga.id], Straggler):
                self._await(saga.token, step, saga.id, slow)
        if staying := [saga for saga in sagas if saga.token == token]:
            self.handover.leave(token, staying, as_of=now)
        if not staying or any(saga.due_at == now for saga in sagas):
            self.dispatcher.notify()
        return bool(staying)

    def _lock(self, token: UUID, how: str) -> list[S]:
        among, tokens = bulk.any_of(self.flow.model, "token", [token])
        clauses = f"WHERE token {among} ORDER BY number"
        return bulk.select(self.flow.model, clauses, [tokens], lock=f"FOR NO KEY UPDATE {how}")

    def _await(self, token: UUID, step: str, id: UUID, straggler: Straggler) -> None:
        def conclude() -> None:
            outcome: Outcome
            try:
                try:
                    outcome = straggler.conclude()
                except Exception as error:
                    outcome = Failed(describe(error))
                self._record(token, step, {id: outcome}, last=True)
            except Exception:
                logger.exception("Saga %s resumes when its lease ends", id)
            finally:
                self.leases.drop(token)
                release_connections()

        def call_ended(call: object) -> None:
            with suppress(RuntimeError):  # the process is exiting, and has handed the saga back
                concluders.submit(conclude)

        self.leases.keep(token)
        straggler.call.add_done_callback(call_ended)
