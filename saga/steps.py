"""One step of a flow."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from saga.outcomes import Answers

if TYPE_CHECKING:
    from saga.models import Saga


@dataclass(frozen=True)
class Step[S: Saga]:
    """Both `do` and `undo` take a whole cohort, and must be safe to repeat and to reorder."""

    name: str  # stored with each saga, so it must not change
    do: Callable[[Sequence[Any]], Answers] | None = None  # None if the transition is all there is
    undo: Callable[[Sequence[Any]], Answers] | None = None
    # What `do` and `undo` are given for each saga. An undo may find no data from its do.
    command: Callable[[S], Any] = attrgetter("id")
    _: KW_ONLY
    undo_command: Callable[[S], Any] = attrgetter("id")
    applies: Callable[[S], bool] = lambda saga: True
    # Once this step is next, the saga can only go forward, with an operator's help if need be.
    point_of_no_return: bool = False
    # A saga that is done starts compensating only once this step's undo has answered done.
    guards_cancellation: bool = False
    # Where a plugin's step goes.
    before: str = ""
    after: str = ""
