from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.admin.widgets import FilteredSelectMultiple
from django.core.validators import FileExtensionValidator
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.safestring import SafeString

from catalog.models import Product, ShippingMethod, TaxRate
from shop.admin.base import ShopAdmin
from shop.admin.columns import list_url
from shop.values.addresses import country_names

MAX_IMAGE_MEGABYTES = 5
MAX_IMAGE_SIDE = 6000
# A file is served as its extension says, so only these may be stored.
IMAGE_EXTENSIONS = ["jpg", "jpeg", "png", "webp", "gif"]
IMAGE_FORMATS = {"JPEG", "MPO", "PNG", "WEBP", "GIF"}  # MPO is a phone camera's JPEG
IMAGE_LIMITS = (
    f"JPEG, PNG, WebP or GIF, up to {MAX_IMAGE_MEGABYTES} MB and {MAX_IMAGE_SIDE} pixels a side."
)


class PictureField(forms.ImageField):
    default_validators = [FileExtensionValidator(IMAGE_EXTENSIONS)]

    def to_python(self, data: Any) -> Any:
        refusal = forms.ValidationError(f"The image must be {IMAGE_LIMITS}")
        if data and data.size > MAX_IMAGE_MEGABYTES * 1024 * 1024:
            raise refusal
        file: Any = super().to_python(data)
        if file and (
            file.image.format not in IMAGE_FORMATS or max(file.image.size) > MAX_IMAGE_SIDE
        ):
            raise refusal
        return file


class ProductForm(forms.ModelForm[Product]):
    class Meta:
        field_classes = {"image": PictureField}
        help_texts = {
            "sku": "Stock and orders know the product by this, so it cannot be changed later.",
            "price": f"In {settings.SHOP_CURRENCY}.",
            "image": IMAGE_LIMITS,
        }


@admin.register(Product)
class ProductAdmin(ShopAdmin[Product]):
    form = ProductForm
    fields = ["sku", "name", "price", "description", "image", "active"]
    list_display = ["sku", "name", "price", "active"]
    list_filter = ["active"]
    search_fields = ["sku", "name"]
    ordering = ["sku"]
    actions = None  # the stock "delete selected" would load a whole catalogue into one form

    def get_readonly_fields(self, request: HttpRequest, obj: Product | None = None) -> list[str]:
        return ["sku"] if obj else []

    def buttons(self, request: HttpRequest, obj: Product | None = None) -> list[tuple[str, str]]:
        buttons = super().buttons(request, obj)
        if obj and request.user.has_perm("inventory.view_stock"):
            buttons.append(("Stock", list_url("inventory_stock", sku=obj.sku)))
        return buttons


def country_choices() -> list[tuple[str, str]]:
    return [(code, f"{name} ({code})") for code, name in country_names().items()]


class CountriesWidget(FilteredSelectMultiple):
    def render(self, *args: Any, **kwargs: Any) -> SafeString:
        """Its script puts the lists first in their parent, which must not hold the label too."""
        return format_html("<div>{}</div>", super().render(*args, **kwargs))


class CountriesField(forms.MultipleChoiceField):
    def prepare_value(self, value: Any) -> list[str]:
        return [code.upper() for code in value or ()]

    def to_python(self, value: Any) -> list[str]:
        return sorted(set(self.prepare_value(super().to_python(value))))


class ShippingMethodForm(forms.ModelForm[ShippingMethod]):
    countries = CountriesField(
        choices=country_choices, widget=CountriesWidget("countries", is_stacked=False)
    )


@admin.register(ShippingMethod)
class ShippingMethodAdmin(ShopAdmin[ShippingMethod]):
    form = ShippingMethodForm
    fields = ["code", "name", "price", "free_above", "countries", "active"]
    list_display = ["code", "name", "price", "free_above", "serves", "active"]
    ordering = ["price", "code"]

    def get_readonly_fields(
        self, request: HttpRequest, obj: ShippingMethod | None = None
    ) -> list[str]:
        return ["code"] if obj else []

    def serves(self, method: ShippingMethod) -> str:
        codes = method.countries
        return ", ".join(codes) if len(codes) <= 12 else f"{len(codes)} countries"


class TaxRateForm(forms.ModelForm[TaxRate]):
    country = forms.ChoiceField(choices=lambda: [("", "---------"), *country_choices()])


@admin.register(TaxRate)
class TaxRateAdmin(ShopAdmin[TaxRate]):
    form = TaxRateForm
    list_display = ["country", "region", "rate", "included", "on_shipping"]
    search_fields = ["country", "region"]
    ordering = ["country", "region"]

    @admin.display(ordering="percent")
    def rate(self, rate: TaxRate) -> str:
        return f"{rate.percent.normalize():f}%"
