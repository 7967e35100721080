"""The one way in. A request is recorded on the saga and makes it due; the engine does the rest.

Each takes the saga's lock, so it is safe beside a running worker.
"""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any
from uuid import UUID

from django.db import transaction

from saga import store
from saga.chains import Engine
from saga.rules import Rules
from saga.state import Saga, Status
from shop.db import bulk

BATCH_SIZE = 1000


class Requests:
    """Each method returns how many of the sagas it applied to."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def wake(self, ids: Collection[UUID]) -> int:
        """There may be news: try the current step again now."""

        def apply(saga: Saga, rules: Rules) -> bool:
            rules.wake(saga)
            return saga.due_at is not None

        return self._each(ids, apply)

    def retry(self, ids: Collection[UUID], *, actor: str, reason: str) -> int:
        def apply(saga: Saga, rules: Rules) -> bool:
            if saga.due_at is None:
                return False
            rules.note(saga, "retry", "requested", reason, actor=actor)
            rules.wake(saga)
            return True

        return self._each(ids, apply)

    def cancel(self, ids: Collection[UUID], *, actor: str, reason: str = "") -> int:
        def apply(saga: Saga, rules: Rules) -> bool:
            if saga.cancel_requested or saga.status in (Status.COMPENSATING, Status.CANCELLED):
                return False
            rules.note(saga, "cancel", "requested", reason, actor=actor)
            saga.cancel_requested, saga.due_at = True, saga.due_at or rules.now
            rules.wake(saga)
            return True

        return self._each(ids, apply)

    def undo_again(self, ids: Collection[UUID], step: str, *, actor: str, reason: str) -> int:
        """An undo that answered done has come apart, as when a bank sends a refund back."""

        def apply(saga: Saga, rules: Rules) -> bool:
            turned = saga.status in (Status.COMPENSATING, Status.CANCELLED)
            if not (turned and saga.flagged and step in saga.steps):
                return False
            saga.flagged = False  # so that success clears the attention
            rules.owe(saga, [step])  # drops the token: an answer that is on its way is stale
            rules.note(saga, "retry", "requested", reason, actor=actor)
            return True

        return self._each(ids, apply)

    def flag(self, ids: Collection[UUID], why: str) -> int:
        """Put them before an operator, settled or not, until one acts."""

        def apply(saga: Saga, rules: Rules) -> bool:
            saga.needs_attention = False  # so that a second cause is journalled too
            rules.call_operator(saga, why)
            saga.flagged = True
            return True

        return self._each(ids, apply)

    def dismiss(self, ids: Collection[UUID], *, actor: str, reason: str) -> int:
        """An operator has dealt with a flag. A stuck undo cannot be dismissed."""

        def apply(saga: Saga, rules: Rules) -> bool:
            if not saga.flagged:
                return False
            rules.note(saga, "attention", "dismissed", reason, actor=actor)
            saga.flagged = saga.needs_attention = False
            saga.attention = ""
            return True

        return self._each(ids, apply)

    def _each(self, ids: Collection[UUID], apply: Callable[[Any, Rules], bool]) -> int:
        flow, applied, ordered = self.engine.flow, 0, sorted(ids)
        for start in range(0, len(ordered), BATCH_SIZE):
            batch = ordered[start : start + BATCH_SIZE]
            lock = partial(bulk.fetch, flow.model, batch, by="id", lock=True)
            with store.changing(flow, lock) as (sagas, rules):
                applied += sum(apply(saga, rules) for saga in sagas)
                transaction.on_commit(self.engine.notify, using=flow.alias)
        return applied
