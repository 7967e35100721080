"""Every transition of a saga. Nothing here touches a database or reads a clock."""

from datetime import datetime, timedelta
from math import inf
from uuid import UUID

from django.conf import settings

from saga.models import Phase, Saga
from saga.outcomes import Awaited, Done, Failed, Outcome, Refused, Waiting
from saga.recorder import Recorder
from shop.background.backoff import backoff
from shop.values.plain import as_json

LONGEST_RETRY_SECONDS = 15  # while it can still give up, someone is waiting for the answer
LONGEST_POLL_SECONDS = 30
SET_ASIDE_FOR = timedelta(minutes=5)
# One lost lease is bad luck. After this many, the saga itself may be what kills the worker.
SUSPECT_AFTER_LOST_LEASES = 2

DAMAGED = "damaged"


class Rules(Recorder):
    def hold(self, saga: Saga, token: UUID | None, *, straggling: bool = False) -> None:
        saga.token, saga.straggling = token, straggling
        saga.due_at = self.now + timedelta(seconds=settings.SHOP_LEASE_SECONDS)

    def let_go(self, saga: Saga, until: datetime | None = None) -> None:
        """Out of its cohort, and due then. A wake-up that came meanwhile makes it due now."""
        saga.token, saga.straggling = None, False
        saga.due_at = self.now if until is None or saga.woken else until

    def wake(self, saga: Saga) -> None:
        if saga.token:
            saga.woken = True
        elif saga.due_at:
            saga.due_at = min(saga.due_at, self.now)

    def ask_to_cancel(self, saga: Saga) -> bool:
        """False if it has been asked already, or can only go forward."""
        if saga.cancel_requested or saga.called_off or not self.flow.can_compensate(saga):
            return False
        saga.cancel_requested, saga.due_at = True, saga.due_at or self.now
        self.wake(saga)
        return True

    def take_up(self, saga: Saga) -> None:
        """Ready a due saga to be claimed, acting on whatever happened while nobody held it."""
        saga.phase = Phase(saga.phase)
        self.end_attention(saga, DAMAGED)  # if it still is, this transition will not commit
        if saga.token:
            saga.lost_leases += 1
            lost = Failed("The worker stopped answering, or its message was lost.")
            if saga.lost_leases >= SUSPECT_AFTER_LOST_LEASES:
                self._apply(saga, lost)
            else:
                self.note(saga, "lease", "expired", lost.detail)
        if saga.cancel_requested and not saga.undoing:
            self._start_cancelling(saga)
        saga.woken = False

    def record(self, saga: Saga, outcome: Outcome) -> None:
        """Its current step has answered. It stays in its cohort only if it can go straight on."""
        saga.lost_leases = 0
        self.hold(saga, saga.token)
        self._apply(saga, outcome)

    def set_aside(self, saga: Saga, error: str) -> None:
        """A transition of this saga raised. It is tried again later, and holds up no other."""
        self.call_operator(saga, DAMAGED, f"The engine cannot move it on. {error}", flagged=True)
        saga.token, saga.straggling = None, False
        saga.due_at = saga.due_at and self.now + SET_ASIDE_FOR

    def _apply(self, saga: Saga, outcome: Outcome) -> None:
        action = "undo" if saga.undoing else "do"
        self.note(saga, action, type(outcome).__name__.lower(), outcome.detail)
        saga.woken |= isinstance(outcome, Waiting) and outcome.at_once
        if saga.undoing:
            self._after_undo(saga, outcome)
            return
        if isinstance(outcome, Done) and outcome.data is not None:
            # The next step sees the same, whether it reads the row or takes it over.
            saga.data = saga.data | {saga.step: as_json(outcome.data)}
        if saga.cancel_requested:
            self.start_compensation(saga, outcome if isinstance(outcome, Refused) else None)
        else:
            self._after_do(saga, outcome)

    # Going forward

    def _after_do(self, saga: Saga, outcome: Outcome) -> None:
        match outcome:
            case Done():
                self._advance(saga)
            case Refused():
                self._after_refusal(saga, outcome)
            case Waiting(deadline=deadline) if deadline and deadline <= self.now:
                self._after_refusal(saga, outcome.expiry)
            case Waiting():
                self._wait(saga, outcome)
            case Failed():
                self._after_failure(saga, outcome)

    def _advance(self, saga: Saga) -> None:
        self._leave_step(saga)
        if later := saga.steps[saga.steps.index(saga.step) + 1 :]:
            saga.step = later[0]
            if not self.flow.does_work(saga.step):  # so it needs no task, and no commit, of its own
                self._apply(saga, Done())
        else:
            saga.phase, saga.settled_at = Phase.DONE, self.now
            self._rest(saga)

    def _leave_step(self, saga: Saga) -> None:
        saga.attempts, saga.failing_since, saga.awaiting, saga.action_url = 0, None, "", ""
        self.end_attention(saga, f"do:{saga.step}")

    def _wait(self, saga: Saga, outcome: Waiting) -> None:
        if outcome.awaited is Awaited.QUEUE:  # no news, so whatever was last heard still holds
            saga.awaiting = saga.awaiting or outcome.awaited
        else:
            saga.awaiting, saga.action_url = outcome.awaited, outcome.action_url
            saga.failing_since = None
        if outcome.poll_seconds:
            self._try_after(saga, timedelta(seconds=outcome.poll_seconds), outcome.deadline)
        else:
            self._back_off(saga, LONGEST_POLL_SECONDS, outcome.deadline)

    def _after_refusal(self, saga: Saga, refusal: Refused) -> None:
        if self.flow.can_compensate(saga):
            self.start_compensation(saga, refusal)
        else:
            self._stuck(saga, "do", refusal)
            self._back_off(saga)

    def _after_failure(self, saga: Saga, failure: Failed) -> None:
        if saga.failing_since is None:
            saga.failing_since, saga.attempts = self.now, 0
        patience = self.flow.patience_seconds(saga)
        deadline = saga.failing_since + timedelta(seconds=patience)
        if saga.step == saga.steps[-1] or not self.flow.can_compensate(saga):
            if saga.attempts >= len(settings.SHOP_RETRY_SECONDS):
                self._stuck(saga, "do", failure)
            self._back_off(saga)
        elif deadline <= self.now:
            why = f"A service that the {self.flow.noun} needs stayed unavailable."
            self.start_compensation(saga, Refused("service_unavailable", why))
        else:
            hurried = patience <= settings.SHOP_STEP_DEADLINE_SECONDS
            self._back_off(saga, LONGEST_RETRY_SECONDS if hurried else inf, deadline)

    def _back_off(self, saga: Saga, at_most: float = inf, deadline: datetime | None = None) -> None:
        pause = backoff(settings.SHOP_RETRY_SECONDS, saga.attempts + 1, at_most=at_most)
        self._try_after(saga, pause, deadline)

    def _try_after(self, saga: Saga, pause: timedelta, deadline: datetime | None) -> None:
        saga.attempts += 1
        self.let_go(saga, min(self.now + pause, deadline or self.now + pause))

    def _stuck(self, saga: Saga, action: str, outcome: Outcome) -> None:
        message = f"Cannot {action} {saga.step}. {outcome.detail}"
        self.call_operator(saga, f"{action}:{saga.step}", message)

    # Going back

    def start_compensation(self, saga: Saga, why: Refused | None, *, undone: str = "") -> None:
        """Undo every step so far. Without a refusal, it is because someone asked."""
        on_request = f"The {self.flow.noun} was cancelled on request."
        why = why or Refused("cancelled_on_request", on_request)
        self.note(saga, "compensate", "started", why.detail)
        undos = [n for n in saga.steps_so_far if n != undone and self.flow.has_undo(saga, n)]
        self._leave_step(saga)
        saga.phase, saga.settled_at, saga.stopped_at = Phase.COMPENSATING, None, saga.step
        saga.reason_code, saga.reason = why.code, why.detail
        if undos:
            self.schedule_undos(saga, undos)
        else:
            self._finish_compensation(saga)

    def schedule_undos(self, saga: Saga, undos: list[str]) -> None:
        """Its cohort, if it has one, is going the other way, so it leaves and is due now."""
        saga.undos = saga.undos | dict.fromkeys(undos, 0)
        saga.step, saga.attempts, saga.failing_since = undo_order(saga)[0], 0, None
        self.let_go(saga)

    def _start_cancelling(self, saga: Saga) -> None:
        guards = [s.name for s in self.flow.steps if s.guards_cancellation and s.name in saga.steps]
        if saga.phase == Phase.DONE and guards:
            self.schedule_undos(saga, guards)
        else:
            self.start_compensation(saga, None)

    def _after_undo(self, saga: Saga, outcome: Outcome) -> None:
        name, order = saga.step, undo_order(saga)
        if saga.phase == Phase.DONE and isinstance(outcome, Done | Refused):
            self._after_guard(saga, outcome)
            return
        if isinstance(outcome, Done):
            del saga.undos[name]
            self.end_attention(saga, f"undo:{name}")
        else:
            saga.undos[name] = saga.undos[name] + 1 if isinstance(outcome, Failed) else 0
            if self._undo_is_stuck(outcome, failures=saga.undos[name]):
                self._stuck(saga, "undo", outcome)

        if later := order[order.index(name) + 1 :]:  # a failing undo does not hold up the others
            saga.step = later[0]
        elif list(saga.undos) == [name] and isinstance(outcome, Waiting) and outcome.poll_seconds:
            self._try_after(saga, timedelta(seconds=outcome.poll_seconds), None)
        elif saga.undos:
            saga.step = undo_order(saga)[0]
            self._back_off(saga)
        else:
            self._finish_compensation(saga)

    def _undo_is_stuck(self, outcome: Outcome, *, failures: int) -> bool:
        if isinstance(outcome, Waiting):
            return outcome.deadline is not None and outcome.deadline <= self.now
        return isinstance(outcome, Refused) or failures > len(settings.SHOP_RETRY_SECONDS)

    def _after_guard(self, saga: Saga, outcome: Done | Refused) -> None:
        saga.undos = {}
        self.end_attention(saga, f"undo:{saga.step}")
        if isinstance(outcome, Done):
            self.start_compensation(saga, None, undone=saga.step)
        else:
            self.note(saga, "cancel", "dropped", outcome.detail)
            self._rest(saga)

    def _finish_compensation(self, saga: Saga) -> None:
        saga.step = "cancel"
        self.note(saga, "settle", "cancelled", saga.reason)
        saga.phase, saga.settled_at = Phase.UNDONE, saga.settled_at or self.now
        self._rest(saga)

    def _rest(self, saga: Saga) -> None:
        saga.step, saga.attempts, saga.due_at, saga.token = "", 0, None, None
        saga.woken = saga.cancel_requested = saga.straggling = False


def undo_order(saga: Saga) -> list[str]:
    return [name for name in reversed(saga.steps) if name in saga.undos]
