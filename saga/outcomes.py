"""What a step can answer for an order."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID


@dataclass(frozen=True, slots=True)
class Done:
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Refused:
    """A final no. The code and detail become the order's reason, which the buyer sees."""

    code: str
    detail: str


@dataclass(frozen=True, slots=True)
class Waiting:
    """The buyer or a provider must act. Past the deadline the answer counts as `expiry`."""

    detail: str
    deadline: datetime | None = None
    expiry: Refused = Refused("service_unavailable", "A service took too long to answer.")
    action_url: str = ""
    at_once: bool = False  # nothing to wait for: the step has more to do, so ask again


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
