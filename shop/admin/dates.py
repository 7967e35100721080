"""A filter for any span of days, in the shop's zone."""

from datetime import date, timedelta
from typing import Any

from django.contrib import admin
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from shop.db import clock
from shop.values import times

FIRST, LAST = "from", "to"


class DaysFilter(admin.FieldListFilter):
    """For `list_filter`, as `("created_at", DaysFilter)`. Both days are included."""

    template = "admin/shop/days_filter.html"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.title = "date"
        typed: Any = self.used_parameters
        self.days = {name: typed.get(name, [""])[-1] for name in (FIRST, LAST)}

    def expected_parameters(self) -> list[str | None]:
        return [FIRST, LAST]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        for name, lookup, edge in [(FIRST, "gte", times.start_of), (LAST, "lte", times.end_of)]:
            if self.days[name]:
                try:
                    times.validate_year(moment := edge(date.fromisoformat(self.days[name])))
                except (ValueError, ValidationError) as error:
                    raise IncorrectLookupParameters(error) from None
                queryset = queryset.filter(**{f"{self.field_path}__{lookup}": moment})
        return queryset

    def choices(self, changelist: Any) -> Any:
        self.others = [pair for pair in changelist.params.items() if pair[0] not in self.days]
        for title, span in _spans(timezone.localdate(clock.now())).items():
            days = dict(zip(self.days, map(str, span), strict=True))
            chosen = {name: day or None for name, day in days.items()}
            yield {
                "display": title,
                "selected": days == self.days,
                "query_string": changelist.get_query_string(chosen),
            }


def _spans(today: date) -> dict[str, tuple[date | str, date | str]]:
    last_month = today.replace(day=1) - timedelta(days=1)
    return {
        "Any date": ("", ""),
        "Today": (today, today),
        "Past 7 days": (today - timedelta(days=6), today),
        "This month": (today.replace(day=1), today),
        "Last month": (last_month.replace(day=1), last_month),
    }
