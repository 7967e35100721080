"""Any saga: how far it got, and what happened on the way."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from django.db.models import Max

from backoffice.console.finding import words
from saga.models import Journal, Saga
from shop.db import clock

# A refund that has failed for days has thousands of entries. Its start and its end tell the story.
FIRST_ENTRIES, LAST_ENTRIES = 30, 70

State = Literal["done", "refused", "undone", "failing", "waiting", "running", "ahead"]


@dataclass(frozen=True, slots=True)
class Stage:
    name: str
    state: State
    label: str
    detail: str = ""


def context(saga: Saga, *, whole_timeline: bool) -> dict[str, Any]:
    """What the templates in admin/saga/ show."""
    return {
        "saga": saga,
        "now": clock.now(),
        "with_a_worker": _is_with_a_worker(saga),
        "stages": stages(saga),
        "timeline": _timeline(saga, whole=whole_timeline),
    }


def stages(saga: Saga) -> list[Stage]:
    attempts = saga.timeline.order_by().filter(action__in=["do", "undo"])
    newest = attempts.values("step", "action").annotate(newest=Max("pk")).values("newest")
    last = {(each.step, each.action): each for each in saga.timeline.filter(pk__in=newest)}
    steps = saga.steps if isinstance(saga.steps, list) else []  # a damaged saga must open too
    return [_stage(saga, name, last) for name in steps]


def _is_with_a_worker(saga: Saga) -> bool:
    """One that was stored claimed has met no worker until its first step is recorded."""
    leased = saga.token and saga.due_at and saga.due_at > clock.now()
    return bool(leased) and not (saga.token == saga.id and saga.steps[:1] == [saga.step])


def _stage(saga: Saga, name: str, last: Mapping[tuple[str, str], Journal]) -> Stage:
    untried = saga.journal_model()()
    do, undo = last.get((name, "do"), untried), last.get((name, "undo"), untried)
    title = words(name)
    if name in saga.undos:
        match undo.outcome:
            case "failed" | "refused":
                return Stage(title, "failing", "Undo failing", undo.detail)
            case "waiting":
                return Stage(title, "waiting", "Undo waiting", undo.detail)
        return Stage(title, "running", "To be undone")
    if name == saga.step:
        match do.outcome:
            case "failed" | "refused":
                return Stage(title, "failing", "Failing", do.detail)
            case "waiting":
                return Stage(title, "waiting", "Waiting", do.detail)
        return Stage(title, "running", "Running" if _is_with_a_worker(saga) else "Next")
    if do.outcome == "refused":
        return Stage(title, "refused", "Refused", do.detail)
    if saga.called_off and (undo.outcome or do.outcome):
        return Stage(title, "undone", "Undone", undo.detail)
    if do.outcome == "done":
        return Stage(title, "done", "Done", do.detail)
    return Stage(title, "ahead", "Not reached")


def _timeline(saga: Saga, *, whole: bool) -> dict[str, Any]:
    entries = saga.timeline
    hidden = 0 if whole else max(entries.count() - FIRST_ENTRIES - LAST_ENTRIES, 0)
    if not hidden:
        return {"parts": [entries]}
    return {"parts": [entries[:FIRST_ENTRIES], entries[FIRST_ENTRIES + hidden :]], "hidden": hidden}
