"""What transitions leave for people to read: journal entries, and causes for attention."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any
from uuid import UUID

from saga.flows import Flow
from saga.models import Attention, Journal, Saga
from shop.db import instances


class Recorder:
    """Collects them as of one moment, given the causes that its sagas have so far."""

    def __init__(self, flow: Flow[Any], now: datetime, causes: Iterable[Attention] = ()) -> None:
        self.flow, self.now = flow, now
        self.journal: list[Journal] = []
        self.causes: dict[UUID, dict[str, Attention]] = defaultdict(dict)
        for each in causes:
            self.causes[each.saga_id][each.cause] = each

    def note(
        self, saga: Saga, action: str, outcome: str, detail: str = "", *, actor: str = ""
    ) -> None:
        self.journal.append(
            instances.new(
                saga.journal_model(),
                saga_id=saga.id,
                at=self.now,
                step=saga.step,
                action=action,
                outcome=outcome,
                detail=detail,
                actor=actor,
            )
        )

    def call_operator(self, saga: Saga, cause: str, message: str, *, flagged: bool = False) -> None:
        """A cause that stands already takes the new wording, and alerts nobody again."""
        if standing := self.causes[saga.id].get(cause):
            standing.message = message
            return
        self.note(saga, "attention", "needed", message)
        self.causes[saga.id][cause] = saga.attention_model()(
            saga_id=saga.id, cause=cause, message=message, flagged=flagged, raised_at=self.now
        )
        saga.needs_attention = True

    def end_attention(self, saga: Saga, cause: str) -> Attention | None:
        if not saga.needs_attention:
            return None
        ended = self.causes[saga.id].pop(cause, None)
        saga.needs_attention = bool(self.causes[saga.id])
        return ended
