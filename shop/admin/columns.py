"""How read-only fields are shown: money in major units, and an order's id as a link."""

from typing import Any
from uuid import UUID

from django.contrib import admin
from django.db.models.options import Options
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlencode

from shop.values import money


def list_url(model: str, **filters: object) -> str:
    """The address of the list of a model such as "inventory_movement"."""
    return f"{reverse(f'admin:{model}_changelist')}?{urlencode(filters)}"  # type: ignore[arg-type]


def order_link(order_id: UUID, url: str) -> str:
    """Ids begin with the time, so it is their ends that tell them apart."""
    return format_html('<a href="{}" title="{}">…{}</a>', url, order_id, order_id.hex[-8:])


def readable(opts: "Options[Any]", name: Any, request: HttpRequest) -> Any:
    """What to give the admin in place of this entry of `list_display` or `fields`."""
    field = next((field for field in opts.concrete_fields if field.name == name), None)
    if isinstance(field, money.MoneyField):
        return _amount(field)
    if field and name == "order_id" and request.user.has_perm("orders.view_order"):
        return order
    return name


def order(row: Any) -> str:
    return (
        order_link(row.order_id, list_url("orders_order", q=row.order_id)) if row.order_id else "-"
    )


def _amount(field: money.MoneyField) -> Any:
    @admin.display(description=field.verbose_name, ordering=field.name)
    def amount(row: Any) -> str:
        value = getattr(row, field.name)
        return "-" if value is None else money.display(value, getattr(row, "currency", ""))

    amount.__name__ = field.name
    return amount
