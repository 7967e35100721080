"""How a saga is described."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar
from uuid import UUID

from saga.outcomes import Answers
from saga.state import Journal, Saga, Status

S = TypeVar("S", bound=Saga)

Milestone = Literal["confirmed", "cancelled", "needs_attention"]


@dataclass(frozen=True)
class Step(Generic[S]):
    """Both `do` and `undo` take a whole cohort, and must be safe to repeat and to reorder."""

    name: str  # stored with each saga, so it must not change
    do: Callable[[Sequence[Any]], Answers] | None = None  # None if the transition is all there is
    undo: Callable[[Sequence[UUID]], Answers] | None = None
    command: Callable[[S], Any] = lambda saga: saga.id
    applies: Callable[[S], bool] = lambda saga: True
    reaches: Status | None = None
    # A confirmed saga turns round only once this step's undo has answered done.
    guards_cancellation: bool = False


@dataclass(frozen=True)
class Flow(Generic[S]):
    model: type[S]
    journal: type[Journal]
    steps: Sequence[Step[S]]
    # Called in the transaction that reaches the milestones.
    announce: Callable[[Sequence[tuple[S, Milestone]]], None]

    @cached_property
    def by_name(self) -> dict[str, Step[S]]:
        return {step.name: step for step in self.steps}

    @property
    def alias(self) -> str:
        return self.model._meta.app_label

    def start(self, saga: S, now: datetime) -> None:
        saga.steps = [step.name for step in self.steps if step.applies(saga)]
        saga.step, saga.due_at = saga.steps[0], now
