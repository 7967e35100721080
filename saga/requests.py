"""The one way in. A request is recorded on the saga and makes it due; the engine does the rest.

Each takes the saga's lock, so it is safe beside a running worker.
"""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from uuid import UUID

from django.db import transaction
from more_itertools import chunked

from saga import store
from saga.chains import engine_of
from saga.flows import Flow, registered
from saga.models import Saga
from saga.rules import Rules
from shop.db import bulk, clock
from shop.telemetry import spans

BATCH_SIZE = 1000


class Requests[S: Saga]:
    """Each method that takes ids returns how many of those sagas it applied to."""

    def __init__(self, flow: Flow[S]) -> None:
        self.flow = flow

    def start(self, saga: S) -> S:
        """Store a new saga, in the caller's transaction if there is one."""
        assert self.flow in registered().values(), f"{self.flow} is in no list of flows"
        self.flow.start(saga, clock.now())
        saga.traceparent = spans.traceparent(saga.subject)
        saga.derive()
        with transaction.atomic(using=self.flow.alias):
            saga.save(force_insert=True)
            self._notify()
        return saga

    def wake(self, ids: Collection[UUID]) -> int:
        """Something may have changed: try the current step again now."""

        def apply(saga: S, rules: Rules) -> bool:
            rules.wake(saga)
            return saga.due_at is not None

        return self._each(ids, apply)

    def retry(self, ids: Collection[UUID], *, actor: str, reason: str) -> int:
        def apply(saga: S, rules: Rules) -> bool:
            if saga.due_at is None:
                return False
            rules.note(saga, "retry", "requested", reason, actor=actor)
            rules.wake(saga)
            return True

        return self._each(ids, apply)

    def cancel(self, ids: Collection[UUID], *, actor: str, reason: str = "") -> int:
        """Does not apply to a saga that has reached a point of no return."""

        def apply(saga: S, rules: Rules) -> bool:
            if asked := rules.ask_to_cancel(saga):
                rules.note(saga, "cancel", "requested", reason, actor=actor)
            return asked

        return self._each(ids, apply)

    def flag(self, ids: Collection[UUID], *, cause: str, message: str) -> int:
        """Put them before an operator, settled or not, until `unflag` ends this cause."""

        def apply(saga: S, rules: Rules) -> bool:
            rules.call_operator(saga, cause, message, flagged=True)
            return True

        return self._each(ids, apply)

    def unflag(self, ids: Collection[UUID], *, cause: str, reason: str, actor: str = "") -> int:
        """The cause has ended, or an actor has dismissed it. A stuck step is not a flag."""

        def apply(saga: S, rules: Rules) -> bool:
            if not (cause in (causes := rules.causes[saga.id]) and causes[cause].flagged):
                return False
            rules.end_attention(saga, cause)
            rules.note(saga, "attention", "dismissed" if actor else "ended", reason, actor=actor)
            return True

        return self._each(ids, apply)

    def _each(self, ids: Collection[UUID], apply: Callable[[S, Rules], bool]) -> int:
        def apply_to_all(sagas: Sequence[S], rules: Rules) -> int:
            self._notify()
            return sum(apply(saga, rules) for saga in sagas)

        applied = 0
        for batch in chunked(sorted(ids), BATCH_SIZE):
            lock = partial(bulk.fetch, self.flow.model, batch, by="id", lock=True)
            applied += store.change(self.flow, lock, apply_to_all)
        return applied

    def _notify(self) -> None:
        transaction.on_commit(engine_of(self.flow).notify, using=self.flow.alias)
