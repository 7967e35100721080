"""How read-only fields are shown: money in major units, short times, and orders by number."""

from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import DateTimeField, TextField
from django.db.models.options import Options
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.http import urlencode

from shop.directory import order_number
from shop.values import money

LONGEST_CELL = 160


def list_url(model: str, **filters: object) -> str:
    """The address of the list of a model such as "inventory_movement"."""
    return f"{reverse(f'admin:{model}_changelist')}?{urlencode(filters)}"  # type: ignore[arg-type]


def order_url(number: int) -> str:
    return reverse("admin:orders_order_change", args=[number])


def readable(opts: Options[Any], name: Any, request: HttpRequest, *, listed: bool = False) -> Any:
    """What to give the admin in place of this entry of `list_display` or `fields`."""
    fields = opts.concrete_fields
    field = next((field for field in fields if name in (field.name, field.attname)), None)
    if name == "order_id":
        return order_link if request.user.has_perm("orders.view_order") else order
    if isinstance(field, money.MoneyField):
        return _column(field, lambda row, value: money.display(value, getattr(row, "currency", "")))
    if listed and isinstance(field, DateTimeField):
        return _column(field, lambda row, value: minute(value))
    if listed and isinstance(field, TextField):
        return _column(field, lambda row, value: brief(value))
    return name


def minute(moment: datetime) -> str:
    return format_html("<time>{}</time>", f"{timezone.localtime(moment):%Y-%m-%d %H:%M}")


def brief(text: str) -> str:
    if len(text) <= LONGEST_CELL:
        return text
    start, rest = text[:LONGEST_CELL], text[LONGEST_CELL:]
    return format_html("<details><summary>{}</summary>{}</details>", start, rest)


def order(row: Any) -> str:
    """Ids begin with the time, so it is their ends that tell them apart."""
    return str(order_number(row) or f"…{row.order_id.hex[-8:]}") if row.order_id else "-"


@admin.display(description="order")
def order_link(row: Any) -> str:
    if not (number := order_number(row)):
        return order(row)
    return format_html('<a href="{}">{}</a>', order_url(number), number)


def _column(field: Any, show: Any) -> Any:
    @admin.display(description=field.verbose_name, ordering=field.name)
    def column(row: Any) -> Any:
        value = getattr(row, field.name)
        return "-" if value is None else show(row, value)

    column.__name__ = field.name
    return column
