"""Some of an order's goods, as a request lists them."""

from typing import Any

from rest_framework import serializers

from shop.values import skus

MAX_ITEMS = 1000


class UnitSerializer(serializers.Serializer[Any]):
    sku = serializers.CharField(max_length=skus.MAX_SKU_LENGTH)
    quantity = serializers.IntegerField(min_value=1, max_value=1_000_000_000)


class UnitsField(serializers.ListSerializer[Any]):
    """An optional `[{sku, quantity}]` outside, and units by SKU inside."""

    def __init__(self, **kwargs: Any) -> None:
        limits: Any = {"allow_empty": False, "max_length": MAX_ITEMS}
        super().__init__(child=UnitSerializer(), required=False, **limits, **kwargs)

    def validate(self, attrs: Any) -> dict[str, int]:
        return dict(skus.count(attrs))
