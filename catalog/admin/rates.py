from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import FilteredSelectMultiple
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.safestring import SafeString

from catalog.models import ShippingMethod, TaxRate
from shop.admin.base import ShopAdmin
from shop.values.addresses import country_names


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
    fields = [
        "code",
        "name",
        "price",
        "free_above",
        "min_grams",
        "max_grams",
        "countries",
        "active",
    ]
    list_display = [
        "code",
        "name",
        "price",
        "free_above",
        "min_grams",
        "max_grams",
        "serves",
        "active",
    ]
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
