"""What a step can answer for a saga."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

MAX_NAME_LENGTH = 32  # of a flow, a step or a refusal's code


@dataclass(frozen=True, slots=True)
class Done:
    detail: str = ""
    data: Any = None  # JSON, kept as `saga.data[step]` for later steps and for the undo


@dataclass(frozen=True, slots=True)
class Refused:
    """A final no. The code and detail become the saga's reason."""

    code: str
    detail: str

    def __post_init__(self) -> None:
        if not 0 < len(self.code) <= MAX_NAME_LENGTH:
            raise ValueError(f"A refusal's code has 1 to {MAX_NAME_LENGTH} characters.")


class Awaited(StrEnum):
    BUYER = "buyer"
    STAFF = "staff"
    PROVIDER = "provider"
    QUEUE = "queue"  # our own: nobody has been asked yet


@dataclass(frozen=True, slots=True)
class Waiting:
    """Someone else must act. Past the deadline the answer counts as `expiry`."""

    detail: str
    deadline: datetime | None = None
    expiry: Refused = Refused("service_unavailable", "A service took too long to answer.")
    action_url: str = ""
    on: Awaited = Awaited.PROVIDER
    at_once: bool = False  # nothing to wait for: the step has more to do, so ask again
    poll_seconds: float = 0  # for a long wait, in place of the usual backoff

    @property
    def awaited(self) -> Awaited:
        if self.at_once:
            return Awaited.QUEUE
        return Awaited.BUYER if self.action_url else self.on


@dataclass(frozen=True, slots=True)
class Failed:
    """Try again. The effect may or may not have happened."""

    detail: str


Outcome = Done | Refused | Waiting | Failed


@dataclass(frozen=True, slots=True)
class Straggler:
    """No outcome yet: a provider call is still running, and its cohort should not wait for it.

    Once `call` has ended, `conclude()` commits its result and gives the outcome.
    """

    call: Future[Any]
    conclude: Callable[[], Outcome]


Answers = dict[UUID, Outcome | Straggler]
