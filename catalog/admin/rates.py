from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import FilteredSelectMultiple
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from catalog import tax_classes
from catalog.models import ShippingMethod, TaxRate
from shop.admin.base import ShopAdmin
from shop.values.addresses import country_names
from shop.values.number_fields import NumberField
from shop.values.numbers import plain_percent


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


class ClassesField(forms.CharField):
    widget = forms.Textarea({"rows": 3, "cols": 30})

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return "\n".join(f"{name}: {percent}" for name, percent in sorted(value.items()))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return str(self.prepare_value(initial) or "").split() != str(data or "").split()

    def clean(self, value: Any) -> dict[str, str]:
        lines = filter(str.strip, super().clean(value).splitlines())
        return TaxRate.tidy_classes(map(self._pair, lines))

    def _pair(self, line: str) -> tuple[str, Decimal]:
        name, _, percent = line.partition(":")
        if not percent.strip():
            raise forms.ValidationError("Write each class with its percentage: “reduced: 7”.")
        return name, NumberField().clean(percent)


class TaxRateForm(forms.ModelForm[TaxRate]):
    country = forms.ChoiceField(choices=lambda: [("", "---------"), *country_choices()])
    classes = ClassesField(
        label="Other classes",
        required=False,
        help_text="One on each line, such as “reduced: 7”. A class that is not listed bears the "
        "standard percentage, except that “zero” and “exempt” bear none.",
    )


@admin.register(TaxRate)
class TaxRateAdmin(ShopAdmin[TaxRate]):
    form = TaxRateForm
    list_display = ["country", "region", "rate", "other_classes", "included", "on_shipping"]
    search_fields = ["country", "region"]
    ordering = ["country", "region"]

    @admin.display(ordering="percent")
    def rate(self, rate: TaxRate) -> str:
        return f"{plain_percent(rate.percent)}%"

    def other_classes(self, rate: TaxRate) -> str:
        return ", ".join(f"{name} {percent}%" for name, percent in sorted(rate.classes.items()))

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if request.method == "GET" and self.has_view_permission(request):
            for warning in tax_classes.warnings().values():
                self.message_user(request, warning, "warning")
        return super().changelist_view(request, extra_context)
