"""Search and filters for the order list. An index answers each, however many orders there are."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.options import IncorrectLookupParameters
from django.db import connections
from django.db.models import Q, QuerySet, UUIDField
from django.http import HttpRequest
from django.utils import timezone

from backoffice.outages import read
from orders import reasons, search
from orders.checkout import CHECKOUT
from orders.models import Order, Return
from payments import contract as payments
from saga import failures
from saga.flows import Flow, registered
from saga.outcomes import Awaited
from shop.admin.columns import list_url
from shop.db import clock
from shop.values.ids import first_id_at

SEARCH_HELP = (
    "Any part of a name, e-mail, reference or tracking number. Or a whole order number, id, "
    "customer or payment reference."
)
NO_SUCH_NUMBER = 2**63 - 1
OUT_OF_STEP = 32  # orders placed at one instant get their ids and numbers in different orders
FIRST_NUMBER = f"""
    SELECT coalesce(min(number), {NO_SUCH_NUMBER})
    FROM (SELECT number FROM orders_order WHERE id >= column1 ORDER BY id LIMIT {OUT_OF_STEP}) later
"""


def words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def flow_of(model: type[Any]) -> Flow[Any]:
    return next(flow for flow in registered().values() if flow.model is model)


def orders_url(**filters: str) -> str:
    return list_url("orders_order", **filters)


def searched(request: HttpRequest, term: str) -> Q:
    """The orders that the one search box finds. Whatever it had to leave out, it says."""
    found, paid = search.find(term), read(lambda: payments.order_with_reference(term))
    if found.more:
        most = f"More than {search.MOST_FOUND} orders match, and only the newest are listed."
        messages.warning(request, f"{most} Add a word to narrow the search.")
    if found.behind:
        behind = "Some orders are not yet found by name. A worker is indexing them."
        messages.warning(request, behind)
    if paid.outage:
        away = "The payments database cannot be reached, so references were not searched."
        messages.warning(request, away)
    return found.orders | Q(id=paid.value) if paid.value else found.orders


def for_each(rows: Sequence[Sequence[Any]], selected: str) -> list[int]:
    """The number that this SQL selects for each row's `column1`, `column2`…, in one statement."""
    values = ", ".join(f"({'%s, ' * len(row)}{place})" for place, row in enumerate(rows))
    sql = f"SELECT ({selected}) FROM (VALUES {values}) given ORDER BY column{len(rows[0]) + 1}"
    with connections["orders"].cursor() as cursor:
        cursor.execute(sql, [cell for row in rows for cell in row])
        return [number for (number,) in cursor.fetchall()]


def first_numbers_at(moments: Sequence[datetime]) -> list[int]:
    """Ids and numbers both rise with time, so a span of time is a span of numbers."""
    stored = partial(UUIDField().get_db_prep_value, connection=connections["orders"])
    return for_each([[stored(first_id_at(moment))] for moment in moments], FIRST_NUMBER)


def placed_between(start: datetime, end: datetime) -> str:
    """A value for `PlacedFilter`."""
    return f"{start.timestamp():.0f}-{end.timestamp():.0f}"


class AttentionFilter(admin.SimpleListFilter):
    title, parameter_name = "attention", "attention"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        buyer = [("buyer", "Waiting for the buyer")] if model_admin.model is Order else []
        return [("needed", "Needs attention"), ("failing", "Failing"), *buyer]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        failing = failures.failing(flow_of(queryset.model))
        match self.value():
            case "failing":
                return queryset.filter(failing)
            case "buyer":
                waiting = Q(due_at__isnull=False, failing_since=None, awaiting=Awaited.BUYER)
                return queryset.filter(waiting)
        return queryset.filter(needs_attention=True) if self.value() else queryset


class StepFilter(admin.SimpleListFilter):
    title, parameter_name = "current step", "step"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("any", "Any step"), *((step.name, words(step.name)) for step in CHECKOUT.steps)]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Order]) -> QuerySet[Order]:
        if not (step := self.value()):
            return queryset
        # Apart from the list's order, for the sake of which SQLite would read every row.
        running = Order.objects.filter(due_at__isnull=False)
        return queryset.filter(pk__in=running if step == "any" else running.filter(step=step))


class DeliveryFilter(admin.SimpleListFilter):
    title, parameter_name = "delivery", "delivery"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("partly", "Partly dispatched")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Order]) -> QuerySet[Order]:
        return queryset.filter(partly_dispatched=True) if self.value() else queryset


class ReturnFilter(admin.SimpleListFilter):
    title, parameter_name = "returns", "returns"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("requested", "Requested"), ("accepted", "Returned, in whole or part")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Order]) -> QuerySet[Order]:
        if not self.value():
            return queryset
        statuses = Return.PRICED if self.value() == "accepted" else [self.value()]
        return queryset.filter(id__in=Return.objects.filter(status__in=statuses).values("order"))


class ReasonFilter(admin.SimpleListFilter):
    title, parameter_name = "reason", "reason"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(code, reason.label) for code, reason in reasons.known().items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Order]) -> QuerySet[Order]:
        if not (reason := self.value()):
            return queryset
        return queryset.filter(reason_code=reason).exclude(reason_code="")


class PlacedFilter(admin.SimpleListFilter):
    """Some hours back from now, or the span of time that a figure on the dashboard counts."""

    title, parameter_name = "time placed", "placed"
    RECENT = {"1": "Past hour", "24": "Past 24 hours", "168": "Past 7 days", "720": "Past 30 days"}

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        choices = list(self.RECENT.items())
        if (value := self.value()) and value not in self.RECENT:
            start, end = (f"{timezone.localtime(moment):%b %d, %H:%M}" for moment in self._span())
            choices.append((value, f"{start} to {end}"))
        return choices

    def queryset(self, request: HttpRequest, queryset: QuerySet[Order]) -> QuerySet[Order]:
        if not self.value():
            return queryset
        first, beyond = first_numbers_at(self._span())
        return queryset.filter(number__gte=first, number__lt=beyond)

    def _span(self) -> tuple[datetime, datetime]:
        value, now = str(self.value()), clock.now()
        if value in self.RECENT:
            return now - timedelta(hours=int(value)), now + timedelta(days=1)
        start, _, end = value.partition("-")
        if not all(part.isdecimal() and len(part) <= 10 for part in (start, end)):
            raise IncorrectLookupParameters(value)
        return datetime.fromtimestamp(int(start), UTC), datetime.fromtimestamp(int(end), UTC)
