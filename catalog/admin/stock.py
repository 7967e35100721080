"""Stock on the pages of products and groups."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.functional import cached_property

from catalog.admin.deleting import DeletingAdmin
from catalog.models import Image, Product
from catalog.stockroom import Count, stockroom
from shop.admin.operations import actor
from shop.admin.searching import IndexedAdmin
from shop.db.connections import OUTAGES
from shop.values.number_fields import CountField

STOCK_FIELDS = ("on_hand", "counted")
COUNTED, NOT_COUNTED = "yes", "no"


class PageStock:
    """The stock of the products on one page, read once."""

    def __init__(self, user: Any, skus: Collection[str]) -> None:
        self.user, self.skus = user, skus

    @cached_property
    def counts(self) -> Mapping[str, Count] | None:
        """None during an outage, when the rest of the page still works."""
        with suppress(*OUTAGES):
            return stockroom().counts(self.skus)
        return None

    @property
    def editable(self) -> bool:
        return stockroom().may_change(self.user) and self.counts is not None


class StockedForm(forms.ModelForm[Product]):
    """A stock field that is blank, or was left alone, changes nothing."""

    on_hand = CountField(label="Units on hand", min_value=0, required=False)
    counted = forms.ChoiceField(
        label="Stock",
        choices=[(COUNTED, "Counted"), (NOT_COUNTED, "Never runs out")],
        initial=COUNTED,
        required=False,
    )

    page_stock: PageStock

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in STOCK_FIELDS:
            self.fields[name].disabled = not self.page_stock.editable
        if self.instance.pk and "sku" in self.fields:
            self.fields["sku"].disabled = True
        if self.page_stock.counts is None:
            self.fields["on_hand"].help_text = "Stock cannot be read just now."
        elif count := self.page_stock.counts.get(self.instance.sku):
            counted = COUNTED if count.tracked else NOT_COUNTED
            self.initial |= {"on_hand": count.on_hand, "counted": counted}  # type: ignore[operator]
            if count.reserved:
                self.fields["on_hand"].help_text = f"With {count.reserved} reserved for orders."
        # Where a page that is only read looks for them.
        vars(self.instance).update({name: self.initial.get(name) for name in STOCK_FIELDS})

    @cached_property
    def count(self) -> Count:
        """A new product may have a SKU that has had stock before."""
        sku = self.cleaned_data.get("sku") or self.instance.sku
        return (self.page_stock.counts or {}).get(sku) or stockroom().counts([sku])[sku]

    def clean_on_hand(self) -> int | None:
        on_hand: int | None = self.cleaned_data["on_hand"]
        if on_hand is None or "on_hand" not in self.changed_data:
            return None
        sku = self.cleaned_data.get("sku") or self.instance.sku
        if objection := stockroom().objection(sku, self.count, on_hand):
            raise forms.ValidationError(objection)
        return on_hand

    def stock_change(self) -> tuple[Count, Count] | None:
        typed: dict[str, Any] = {}
        if self.cleaned_data.get("on_hand") is not None:
            typed["on_hand"] = self.cleaned_data["on_hand"]
        if "counted" in self.changed_data and self.cleaned_data["counted"]:
            typed["tracked"] = self.cleaned_data["counted"] == COUNTED
        return (self.count, replace(self.count, **typed)) if typed else None


def without_unseen_stock(request: HttpRequest, names: Iterable[Any]) -> list[Any]:
    return [name for name in names if name not in STOCK_FIELDS or stockroom().may_see(request.user)]


class StockedAdmin(IndexedAdmin[Any], DeletingAdmin):
    """Saves stock last, so that a refusal takes back the rest of the form with it."""

    actions = None  # the stock "delete selected" would load a whole catalogue into one form

    class Media:
        css = {"all": ["catalog/admin.css"]}

    def save_stock(self, request: HttpRequest, page: Iterable[Any]) -> None:
        saved = [form for form in page if isinstance(form, StockedForm) and form.instance.pk]
        changes = {form.instance.sku: change for form in saved if (change := form.stock_change())}
        if changes:
            stockroom().change(changes, actor=actor(request))

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        deleted, counts, lacking, protected = super().get_deleted_objects(objs, request)
        kept = stockroom().keeping([sku for obj in objs for sku in self.skus(obj)])
        lacking.discard(Image._meta.verbose_name)  # part of their owner
        return deleted, counts, lacking, [*protected, *kept.values()]
