"""Every transition of a saga. Nothing here touches a database or reads a clock."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings

from saga.outcomes import Done, Failed, Outcome, Refused, Waiting
from saga.state import Journal, Saga, Status
from saga.steps import Flow
from shop.background.backoff import backoff

LONGEST_RETRY_SECONDS = 15  # going forward, a buyer is waiting
LONGEST_POLL_SECONDS = 30
# One lost lease is bad luck. After this many, the order itself may be what kills the worker.
SUSPECT_AFTER_LOST_LEASES = 2

ON_REQUEST = Refused("cancelled_on_request", "The order was cancelled on request.")
GAVE_UP = Refused("service_unavailable", "A service that the order needs stayed unavailable.")


@dataclass
class Rules:
    """Applies transitions as of one moment, and collects their journal entries."""

    flow: Flow[Any]
    now: datetime
    journal: list[Journal] = field(default_factory=list)

    def note(
        self, saga: Saga, action: str, outcome: str, detail: str = "", *, actor: str = ""
    ) -> None:
        self.journal.append(
            self.flow.journal(
                order_id=saga.id,
                at=self.now,
                step=saga.step,
                action=action,
                outcome=outcome,
                detail=detail,
                actor=actor,
            )
        )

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

    def take_up(self, saga: Saga) -> None:
        """Ready a due saga to be claimed, acting on whatever happened while nobody held it."""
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

    def _apply(self, saga: Saga, outcome: Outcome) -> None:
        action = "undo" if saga.undoing else "do"
        self.note(saga, action, type(outcome).__name__.lower(), outcome.detail)
        saga.woken |= isinstance(outcome, Waiting) and outcome.at_once
        if saga.undoing:
            self._after_undo(saga, outcome)
        elif saga.cancel_requested:
            self.turn_round(saga, outcome if isinstance(outcome, Refused) else ON_REQUEST)
        else:
            self._after_do(saga, outcome)

    # Going forward

    def _after_do(self, saga: Saga, outcome: Outcome) -> None:
        match outcome:
            case Done():
                self._advance(saga)
            case Refused():
                self.turn_round(saga, outcome)
            case Waiting(deadline=deadline) if deadline and deadline <= self.now:
                self.turn_round(saga, outcome.expiry)
            case Waiting():
                if outcome.deadline:  # a real answer from the provider, so it is not failing
                    saga.failing_since, saga.action_url = None, outcome.action_url
                self._try_later(saga, LONGEST_POLL_SECONDS, outcome.deadline)
            case Failed():
                self._after_failure(saga)

    def _advance(self, saga: Saga) -> None:
        saga.status = self.flow.by_name[saga.step].reaches or saga.status
        saga.attempts, saga.failing_since, saga.action_url = 0, None, ""
        if later := saga.steps[saga.steps.index(saga.step) + 1 :]:
            saga.step = later[0]
        else:
            saga.settled_at = self.now
            self._rest(saga)

    def _after_failure(self, saga: Saga) -> None:
        saga.failing_since = saga.failing_since or self.now
        deadline = saga.failing_since + timedelta(seconds=settings.SHOP_STEP_DEADLINE_SECONDS)
        if saga.step == saga.steps[-1]:  # all is done, and only saying so has failed
            self._try_later(saga, LONGEST_RETRY_SECONDS, None)
        elif deadline <= self.now:
            self.turn_round(saga, GAVE_UP)
        else:
            self._try_later(saga, LONGEST_RETRY_SECONDS, deadline)

    def _try_later(self, saga: Saga, at_most: float, deadline: datetime | None) -> None:
        saga.attempts += 1
        due_at = self.now + backoff(settings.SHOP_RETRY_SECONDS, saga.attempts, at_most=at_most)
        self.let_go(saga, min(due_at, deadline or due_at))

    # Going back

    def turn_round(self, saga: Saga, why: Refused, *, undone: str = "") -> None:
        """Owe the undo of every step so far, the current one too: it may have run unrecorded."""
        self.note(saga, "compensate", "started", why.detail)
        so_far = saga.steps if saga.settled else saga.steps[: saga.steps.index(saga.step) + 1]
        saga.status, saga.settled_at, saga.action_url = Status.COMPENSATING, None, ""
        saga.reason_code, saga.reason = why.code, why.detail
        self.owe(saga, [name for name in so_far if name != undone and self._has_undo(name)])

    def owe(self, saga: Saga, undos: list[str]) -> None:
        """Its cohort, if it has one, is going the other way, so it leaves and is due now."""
        saga.undos = saga.undos | dict.fromkeys(undos, 0)
        saga.step, saga.attempts, saga.failing_since = undo_order(saga)[0], 0, None
        self.let_go(saga)

    def _has_undo(self, name: str) -> bool:
        """A step that this release does not know stays owed, for a release that does."""
        return name not in self.flow.by_name or self.flow.by_name[name].undo is not None

    def _start_cancelling(self, saga: Saga) -> None:
        if saga.status == Status.CONFIRMED:
            self.owe(saga, [step.name for step in self.flow.steps if step.guards_cancellation])
        else:
            self.turn_round(saga, ON_REQUEST)

    def _after_undo(self, saga: Saga, outcome: Outcome) -> None:
        name, order = saga.step, undo_order(saga)
        if saga.status == Status.CONFIRMED and isinstance(outcome, Done | Refused):
            self._after_guard(saga, outcome)
            return
        if isinstance(outcome, Done):
            del saga.undos[name]
        else:
            saga.undos[name] = saga.undos[name] + 1 if isinstance(outcome, Failed) else 0
            if self._is_stuck(outcome, failures=saga.undos[name]):
                self.call_operator(saga, f"Cannot undo {name}. {outcome.detail}")
        if later := order[order.index(name) + 1 :]:  # a failing undo does not hold up the others
            saga.step = later[0]
        elif saga.undos:
            saga.step = undo_order(saga)[0]
            self._try_later(saga, float("inf"), None)
        else:
            self._finish_cancelling(saga)

    def _is_stuck(self, outcome: Outcome, *, failures: int) -> bool:
        if isinstance(outcome, Waiting):
            return outcome.deadline is not None and outcome.deadline <= self.now
        return isinstance(outcome, Refused) or failures > len(settings.SHOP_RETRY_SECONDS)

    def _after_guard(self, saga: Saga, outcome: Done | Refused) -> None:
        saga.undos = {}
        if isinstance(outcome, Done):
            self._clear_attention(saga)
            self.turn_round(saga, ON_REQUEST, undone=saga.step)
        else:
            self.note(saga, "cancel", "dropped", outcome.detail)
            self._rest(saga)

    def _finish_cancelling(self, saga: Saga) -> None:
        saga.step = "cancel"
        self.note(saga, "settle", "cancelled", saga.reason)
        saga.status, saga.settled_at = Status.CANCELLED, saga.settled_at or self.now
        self._rest(saga)

    # At rest

    def _rest(self, saga: Saga) -> None:
        saga.step, saga.attempts, saga.due_at, saga.token = "", 0, None, None
        saga.woken = saga.cancel_requested = saga.straggling = False
        self._clear_attention(saga)

    def call_operator(self, saga: Saga, why: str) -> None:
        if not saga.needs_attention:
            self.note(saga, "attention", "needed", why)
            saga.needs_attention, saga.attention = True, why

    def _clear_attention(self, saga: Saga) -> None:
        if not saga.flagged:
            saga.needs_attention, saga.attention = False, ""


def undo_order(saga: Saga) -> list[str]:
    return [name for name in reversed(saga.steps) if name in saga.undos]


def remaining(saga: Saga) -> list[str]:
    """The steps that it will run in this pass, if all goes well."""
    names: list[str] = undo_order(saga) if saga.undoing else saga.steps
    return names[names.index(saga.step) :]
