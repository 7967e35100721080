from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Value
from django.db.models.functions import Concat
from rest_framework import generics, serializers
from rest_framework.exceptions import NotFound

from catalog.models import ShippingMethod, TaxRate, validate_country
from shop.api.fields import MoneyField
from shop.api.views import Upsert
from shop.errors import Invalid
from shop.values.numbers import plain_percent


class ShippingMethodSerializer(serializers.ModelSerializer[ShippingMethod]):
    price = MoneyField()
    free_above = MoneyField(required=False, allow_null=True)
    countries = serializers.ListField(
        child=serializers.CharField(max_length=2, validators=[validate_country]),
        allow_empty=False,
        max_length=300,
    )

    class Meta:
        model = ShippingMethod
        fields = [
            "code",
            "name",
            "price",
            "countries",
            "free_above",
            "min_grams",
            "max_grams",
            "active",
        ]
        read_only_fields = ["code"]

    def validate_countries(self, codes: list[str]) -> list[str]:
        return list(dict.fromkeys(code.upper() for code in codes))

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Either bound may have been left out, and so be the stored one."""
        bounds = ("min_grams", "max_grams")
        ShippingMethod(**{n: attrs.get(n, getattr(self.instance, n, None)) for n in bounds}).clean()
        return attrs


class ShippingMethodList(generics.ListAPIView[ShippingMethod]):
    """Every shipping method, by code."""

    requires = {"GET": ("catalog.view_shippingmethod",)}
    queryset = ShippingMethod.objects.all()
    serializer_class = ShippingMethodSerializer
    ordering = "code"


class ShippingMethodDetail(Upsert):
    """A shipping method. PUT creates or updates it; optional fields left out keep their value."""

    requires = ShippingMethodList.requires | {
        "PUT": ("catalog.add_shippingmethod", "catalog.change_shippingmethod")
    }
    queryset = ShippingMethod.objects.all()
    serializer_class = ShippingMethodSerializer
    lookup_field = "code"
    example = {"name": "Standard", "price": "4.90", "countries": ["US", "CA"]}


class PercentField(serializers.DecimalField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(7, 4, min_value=Decimal(0), max_value=Decimal(100), **kwargs)

    def to_representation(self, value: Any) -> str:
        return plain_percent(Decimal(value))


class TaxRateSerializer(serializers.ModelSerializer[TaxRate]):
    place = serializers.CharField(read_only=True, help_text="Such as `DE` or `US-TX`.")
    percent = PercentField(help_text="The standard rate, which any class not listed bears.")
    classes = serializers.DictField(
        child=PercentField(),
        required=False,
        help_text="Percentages by tax class. `zero` and `exempt` are 0 unless they are listed.",
    )

    class Meta:
        model = TaxRate
        fields = ["place", "percent", "included", "on_shipping", "classes"]

    def validate_classes(self, classes: dict[str, Decimal]) -> dict[str, str]:
        return TaxRate.tidy_classes(classes.items())


class TaxRateList(generics.ListAPIView[TaxRate]):
    """Every place that has tax, by its code."""

    requires = {"GET": ("catalog.view_taxrate",)}
    queryset = TaxRate.objects.annotate(code=Concat("country", Value("-"), "region"))
    serializer_class = TaxRateSerializer
    ordering = "code"


class TaxRateDetail(Upsert):
    """The tax of a country or region. PUT creates or updates it; optional fields left out keep
    their value."""

    requires = TaxRateList.requires | {"PUT": ("catalog.add_taxrate", "catalog.change_taxrate")}
    queryset = TaxRate.objects.all()
    serializer_class = TaxRateSerializer
    lookup_field = "place"
    example = {"percent": "19", "included": True, "classes": {"reduced": "7"}}

    def key(self) -> dict[str, Any]:
        country, _, region = self.kwargs["place"].partition("-")
        rate = TaxRate(country=country, region=region)
        try:
            validate_country(country)
            rate.clean()
        except ValidationError as error:
            raise Invalid(" ".join(error.messages), field="place") from None
        return {"country": rate.country, "region": rate.region}

    def get_object(self) -> TaxRate:
        try:
            return TaxRate.objects.get(**self.key())
        except Invalid, TaxRate.DoesNotExist:
            raise NotFound("This place has no tax rate.") from None
