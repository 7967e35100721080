"""One order: how far its saga got, what happened on the way, and what each context holds now."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from django.db.models import Max
from django.utils import timezone

from backoffice.console.finding import words
from backoffice.outages import read
from inventory import contract as inventory
from orders.models import JournalEntry, Order
from payments import contract as payments
from promotions import contract as promotions
from saga.state import Status
from shipping import contract as shipping

# A refund that has failed for days has thousands of entries. Its start and its end tell the story.
FIRST_ENTRIES, LAST_ENTRIES = 30, 70

State = Literal["done", "refused", "undone", "failing", "waiting", "running", "ahead"]


@dataclass(frozen=True, slots=True)
class Stage:
    name: str
    state: State
    label: str
    detail: str = ""


def context(order: Order, *, whole_timeline: bool) -> dict[str, Any]:
    ids = [order.id]
    return {
        "order": order,
        "now": timezone.now(),
        "stages": stages(order),
        "timeline": _timeline(order, whole=whole_timeline),
        "lines": [item | {"amount": item["unit_price"] * item["quantity"]} for item in order.items],
        "returns": order.returns.order_by("created_at"),
        "stock": read(lambda: next(inventory.holdings(ids), None)),
        "payment": read(lambda: payments.statement(order.id)),
        "shipment": read(lambda: next(shipping.holdings(ids), None)),
        "benefits": read(lambda: next(promotions.holdings(ids), None)),
    }


def stages(order: Order) -> list[Stage]:
    attempts = JournalEntry.objects.filter(order_id=order.id, action__in=["do", "undo"])
    newest = attempts.values("step", "action").annotate(newest=Max("pk")).values("newest")
    last = {(each.step, each.action): each for each in JournalEntry.objects.filter(pk__in=newest)}
    return [_stage(order, name, last) for name in order.steps]


def _stage(order: Order, name: str, last: Mapping[tuple[str, str], JournalEntry]) -> Stage:
    untried = JournalEntry()
    do, undo = last.get((name, "do"), untried), last.get((name, "undo"), untried)
    title = words(name)
    if name in order.undos:
        match undo.outcome:
            case "failed" | "refused":
                return Stage(title, "failing", "Undo failing", undo.detail)
            case "waiting":
                return Stage(title, "waiting", "Undo waiting", undo.detail)
        return Stage(title, "running", "To be undone")
    if name == order.step:
        match do.outcome:
            case "failed":
                return Stage(title, "failing", "Failing", do.detail)
            case "waiting":
                return Stage(title, "waiting", "Waiting", do.detail)
        return Stage(title, "running", "Running" if order.token else "Next")
    if do.outcome == "refused":
        return Stage(title, "refused", "Refused", do.detail)
    turned_round = order.status in (Status.COMPENSATING, Status.CANCELLED)
    if turned_round and (undo.outcome or do.outcome):
        return Stage(title, "undone", "Undone", undo.detail)
    if do.outcome == "done":
        return Stage(title, "done", "Done", do.detail)
    return Stage(title, "ahead", "Not reached")


def _timeline(order: Order, *, whole: bool) -> dict[str, Any]:
    entries = JournalEntry.objects.filter(order_id=order.id).order_by("pk")
    hidden = 0 if whole else max(entries.count() - FIRST_ENTRIES - LAST_ENTRIES, 0)
    if not hidden:
        return {"parts": [entries]}
    return {"parts": [entries[:FIRST_ENTRIES], entries[FIRST_ENTRIES + hidden :]], "hidden": hidden}
