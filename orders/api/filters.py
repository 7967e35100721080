from typing import Any

from django import forms
from django.db.models import QuerySet, Value
from django.db.models.functions import Lower
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema_field

from orders.models import Order
from shop.values.times import validate_year


@extend_schema_field(int)
class WholeNumberFilter(filters.Filter):  # type: ignore[misc]
    field_class = forms.IntegerField


def _time(lookup: str, help_text: str) -> Any:
    return filters.IsoDateTimeFilter(
        "created_at", lookup, validators=[validate_year], help_text=help_text
    )


class OrderFilter(filters.FilterSet):  # type: ignore[misc]
    """Each is written as its index is, or the database would not use that."""

    number = WholeNumberFilter(min_value=0, max_value=2**63 - 1)
    customer = filters.CharFilter(method="among_those_with_one")
    reference = filters.CharFilter(method="among_those_with_one")
    email = filters.CharFilter(method="in_any_case", help_text="In any case.")
    created_after = _time("gte", "From this time on.")
    created_before = _time("lt", "Up to this time, and not at it.")

    class Meta:
        model = Order
        fields = ["status", "needs_attention", "partly_dispatched"]

    def among_those_with_one(self, orders: QuerySet[Order], name: str, value: str) -> Any:
        return orders.filter(**{name: value}).exclude(**{name: ""})

    def in_any_case(self, orders: QuerySet[Order], name: str, value: str) -> Any:
        return orders.alias(folded=Lower(name)).filter(folded=Lower(Value(value)))
