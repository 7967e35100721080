from typing import Any
from uuid import UUID

from django import forms
from django.contrib import admin
from django.db.models import F
from django.http import HttpRequest

from inventory import levels
from inventory.models import Movement, Reservation, Stock
from shop.admin.base import LedgerAdmin, ReadOnlyAdmin
from shop.admin.columns import list_url
from shop.admin.operations import AdjustmentForm, On, operation
from shop.values.skus import validate_sku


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
class StockAdmin(ReadOnlyAdmin[Stock]):
    fields = list_display = ("sku", "on_hand", "available", "reserved", "tracked")
    list_filter = [SoldOutFilter, "tracked"]
    search_fields = ["sku"]
    ordering = ["sku"]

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


def _adjust(sku: str, *, change: int, key: UUID, actor: str, reason: str) -> str:
    new = levels.adjust(sku, change, actor=actor, reason=reason, key=str(key))
    return f"{sku} was {'' if new else 'already '}adjusted by {change:+}."


@admin.register(Movement)
class MovementAdmin(LedgerAdmin[Movement]):
    list_display = ["at", "sku", "kind", "available", "reserved", "order_id", "actor", "reason"]
    list_display_links = None
    list_filter = ["kind"]
    search_fields = ["sku", "order_id"]
    search_help_text = "A whole SKU, or an order's id."


@admin.register(Reservation)
class ReservationAdmin(LedgerAdmin[Reservation]):
    list_display = ["created_at", "order_id", "state", "units", "dispatched", "detail"]
    list_display_links = None
    list_filter = ["state", "dispatched"]
    search_fields = ["order_id"]
    search_help_text = "An order's id."

    def units(self, reservation: Reservation) -> str:
        return ", ".join(f"{units} of {sku}" for sku, units in reservation.lines.items())
