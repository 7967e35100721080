from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin
from django.db.models import F
from django.http import HttpRequest, HttpResponse

from inventory import levels
from inventory.models import Movement, Reservation, Stock
from shop.admin.base import LedgerAdmin, ReadOnlyAdmin
from shop.admin.columns import list_url
from shop.admin.operations import AdjustmentForm, On, operation
from shop.admin.searching import IndexedAdmin
from shop.db import bulk
from shop.db.connections import OUTAGES
from shop.directory import Found, directory
from shop.values.skus import validate_sku

ONLY_WHOLE_SKUS = "The catalog database cannot be reached, so only a whole SKU is found."


class StockForm(AdjustmentForm):
    @property
    def summary(self) -> str:
        return f"{self.target.on_hand} on hand, {self.target.reserved} of them reserved."

    def pinned(self) -> object:
        """Every order reserves, so a best seller could otherwise never be adjusted."""
        return self.target.on_hand


class AnySkuForm(AdjustmentForm):
    sku = forms.CharField(label="SKU", validators=[validate_sku], help_text="Case matters.")

    names_subject = "sku"
    field_order = ["sku", "change", "reason"]


class SoldOutFilter(admin.SimpleListFilter):
    title = "availability"
    parameter_name = "sold_out"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("yes", "Sold out")]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.filter(available=0, tracked=True) if self.value() else queryset


@admin.register(Stock)
class StockAdmin(IndexedAdmin[Stock], ReadOnlyAdmin[Stock]):
    fields = list_display = ("sku", "product", "on_hand", "available", "reserved", "tracked")
    change_list_template = "admin/inventory/stock.html"
    list_filter = [SoldOutFilter, "tracked"]
    search_fields = ["sku"]
    ordering = ["sku"]

    def find(self, request: HttpRequest, search: str) -> Found:
        """A whole SKU is found even if the catalog has lost it."""
        try:
            skus, cut_short = directory().find_products(search)
        except OUTAGES:
            self.message_user(request, ONLY_WHOLE_SKUS, "warning")
            skus, cut_short = [], False
        return Found([*skus, search.strip()], cut_short)

    def prefetch(self, rows: list[Stock]) -> None:
        names = _names([stock.sku for stock in rows])
        for stock in rows:
            vars(stock)["name"] = names.get(stock.sku, "")

    def product(self, stock: Stock) -> str:
        if "name" not in vars(stock):
            self.prefetch([stock])
        return str(vars(stock)["name"])

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """A product that has never had stock has no row here, and is sold out all the same."""
        page = {}
        if request.GET.get(SoldOutFilter.parameter_name):
            with suppress(*OUTAGES):
                skus = _never_stocked(request.GET.get("q", "").strip())
                named = sorted(_names(skus[: self.list_per_page]).items())
                page = {"never_stocked": named, "never_stocked_count": len(skus)}
        return super().changelist_view(request, page)

    @admin.display(ordering=F("available") + F("reserved"))
    def on_hand(self, stock: Stock) -> int:
        return stock.on_hand

    def buttons(self, request: HttpRequest, obj: Stock | None = None) -> list[tuple[str, str]]:
        buttons = super().buttons(request, obj)
        if obj is None:  # a product's page leads here, and its SKU may have no row yet
            return [(title, f"{url}?{request.GET.urlencode()}") for title, url in buttons]
        if request.user.has_perm("inventory.view_movement"):
            buttons.append(("Movements", list_url("inventory_movement", q=obj.sku)))
        return buttons

    @operation("Adjust", permission="inventory.adjust_stock", form=StockForm)
    def adjust(self, stock: Stock, **fields: Any) -> str:
        """Add or remove units. Those that are reserved for orders cannot be removed."""
        return _adjust(stock.sku, **fields)

    @operation(
        "Adjust any SKU", permission="inventory.adjust_stock", on=On.NOTHING, form=AnySkuForm
    )
    def adjust_any(self, _: None, **fields: Any) -> str:
        """Add or remove units. A product that has never had stock starts from none."""
        return _adjust(**fields)


def _names(skus: list[str]) -> Mapping[str, str]:
    with suppress(*OUTAGES):
        return directory().product_names(skus)
    return {}


def _never_stocked(search: str) -> list[str]:
    found = []
    wanted = set(directory().find_products(search).keys) if search else None
    for skus in directory().skus_on_sale():
        rows = bulk.having(Stock, "sku", skus)
        if rows.count() < len(skus):
            found += sorted(set(skus).difference(rows.values_list("sku", flat=True)))
    return [sku for sku in found if wanted is None or sku in wanted]


def _adjust(sku: str, *, change: int, key: UUID, actor: str, reason: str) -> str:
    new = levels.adjust(sku, change, actor=actor, reason=reason, key=str(key))
    return f"{sku} was {'' if new else 'already '}adjusted by {change:+}."


@admin.register(Movement)
class MovementAdmin(LedgerAdmin[Movement]):
    list_display = ["at", "sku", "kind", "available", "reserved", "order_id", "actor", "reason"]
    list_display_links = None
    list_filter = ["kind"]
    search_fields = ["sku", "order_id"]
    search_help_text = "A whole SKU, or an order's number or id."


@admin.register(Reservation)
class ReservationAdmin(LedgerAdmin[Reservation]):
    list_display = ["created_at", "order_id", "state", "units", "dispatched", "detail"]
    list_display_links = None
    list_filter = ["state", "dispatched"]
    search_fields = ["order_id"]
    search_help_text = "An order's number or id."

    def units(self, reservation: Reservation) -> str:
        return ", ".join(f"{units} of {sku}" for sku, units in reservation.lines.items())
