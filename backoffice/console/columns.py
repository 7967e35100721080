"""Columns that the lists of all flows share."""

from typing import Any, cast

from django.db.models import OuterRef, QuerySet
from django.utils.html import format_html
from django.utils.text import Truncator

from backoffice.console.finding import words
from orders.models import Order
from saga import failures
from saga.models import Saga
from saga.outcomes import Awaited
from shop.admin.columns import LONGEST_CELL

AWAITED: dict[str, str] = {
    Awaited.BUYER: "Waiting for the buyer",
    Awaited.STAFF: "Waiting for staff",
    Awaited.PROVIDER: "Waiting for the provider",
}


def with_first_cause(sagas: QuerySet[Any]) -> QuerySet[Any]:
    causes = sagas.model.attention_model()._default_manager.filter(saga_id=OuterRef("id"))
    first = causes.order_by("raised_at", "cause").values("message")[:1]
    return cast("QuerySet[Any]", sagas.annotate(first_cause=first))


def badge(tone: str, text: object, detail: str = "") -> str:
    detail = Truncator(detail).chars(LONGEST_CELL)
    return format_html('<span class="badge {}">{}</span> {}', tone, text, detail)


def situation(saga: Saga) -> str:
    """What holds it up. Empty once it has settled and needs nobody."""
    if saga.needs_attention:
        return badge("bad", "Needs attention", getattr(saga, "first_cause", "") or "")
    if steps := failures.steps_of(saga):
        where = "to undo" if saga.undoing else "at"
        return badge("failing", "Failing", f"{where} {', '.join(map(words, steps)).lower()}")
    if saga.awaiting in AWAITED:
        return AWAITED[saga.awaiting]
    return saga.step and f"{'Undoing' if saga.undoing else 'At'} {words(saga.step).lower()}"


def buyer(order: Order) -> str:
    name = order.address.get("name")
    return format_html("{} <small>{}</small>", name, order.email) if name else order.email or "-"
