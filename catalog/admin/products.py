import re
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.admin.widgets import AutocompleteSelect
from django.http import HttpRequest

from catalog import finding
from catalog.admin import fields
from catalog.admin.images import ImageInline
from catalog.admin.stock import PageStock, StockedAdmin, StockedForm, without_unseen_stock
from catalog.models import Product
from catalog.stockroom import stockroom
from shop.admin.columns import list_url
from shop.directory import Found

# A blank one is left to the model's default.
DEFAULTED = ("description_format", "tax_class", "weight_grams", "position")


class GroupSelect(AutocompleteSelect):
    def optgroups(self, name: str, value: Any, *args: Any, **kwargs: Any) -> Any:
        """The stock widget takes whatever was sent to the database, even if it cannot be an id."""
        ids = [each for each in value if re.fullmatch("[0-9]{1,18}", each)]
        return super().optgroups(name, ids, *args, **kwargs)


class ProductForm(StockedForm):
    options = fields.OptionsField()
    categories = fields.CategoriesField()
    tax_class = fields.TaxClassField()

    class Meta:
        help_texts = {
            "sku": "Stock and orders know the product by this, so it cannot be changed later.",
            "price": f"In {settings.SHOP_CURRENCY}.",
            "group": "Variants of one group share a tile and a page.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in self.fields.keys() & DEFAULTED:
            self.fields[name].required = False
        if "tax_class" in self.fields:
            fields.offer_tax_classes(self)

    def clean(self) -> None:
        super().clean()
        for name in self.cleaned_data.keys() & DEFAULTED:
            if self.cleaned_data[name] in ("", None):
                self.cleaned_data[name] = Product._meta.get_field(name).get_default()  # type: ignore[union-attr]


@admin.register(Product)
class ProductAdmin(StockedAdmin):
    form = ProductForm
    fields = [
        *("sku", "name", "price", "compare_at_price", "active", "on_hand", "counted"),
        *("description", "description_format", "categories", "ships", "weight_grams", "tax_class"),
        *("group", "options"),
    ]
    inlines = [ImageInline]
    list_display = ["sku", "name", "variant", "price", "active"]
    list_filter = ["active"]
    search_fields = ["sku", "name"]
    ordering = ["sku"]

    def find(self, request: HttpRequest, search: str) -> Found:
        return finding.find_products(search)

    def skus(self, obj: Product) -> list[str]:
        return [obj.sku]

    @admin.display(description="Options")
    def variant(self, product: Product) -> str:
        return fields.options(product)

    def get_fields(self, request: HttpRequest, obj: Product | None = None) -> Any:
        names = without_unseen_stock(request, super().get_fields(request, obj))
        if obj is None or self.has_change_permission(request, obj):
            return names
        return [fields.READ_ONLY.get(name, name) for name in names]

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        widget = GroupSelect(db_field, self.admin_site)
        return super().formfield_for_foreignkey(db_field, request, widget=widget, **kwargs)

    def get_readonly_fields(self, request: HttpRequest, obj: Product | None = None) -> list[str]:
        return ["sku"] if obj else []

    def get_form(self, request: HttpRequest, obj: Any = None, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, *args, **kwargs)
        form.page_stock = PageStock(request.user, [obj.sku] if obj else [])
        return form

    def save_related(self, request: HttpRequest, form: Any, *args: Any, **kwargs: Any) -> None:
        super().save_related(request, form, *args, **kwargs)
        self.save_stock(request, [form])

    def buttons(self, request: HttpRequest, obj: Product | None = None) -> list[tuple[str, str]]:
        buttons = super().buttons(request, obj)
        if obj and stockroom().may_see(request.user):
            buttons.append(("Stock", list_url("inventory_stock", sku=obj.sku)))
        return buttons
