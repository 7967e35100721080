from typing import Any

from rest_framework import generics, serializers

from catalog.models import ShippingMethod, validate_country
from shop.api.fields import MoneyField
from shop.api.views import Upsert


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
