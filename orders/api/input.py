"""The body of an order or a quote."""

from typing import Any

from django.core.validators import RegexValidator
from rest_framework import serializers

from orders.models import MAX_TAX_ID_LENGTH
from orders.onward import MAX_URL_LENGTH, validate_return_url
from orders.placing import Purchase
from orders.pricing import MAX_LINES, MAX_UNITS, Item
from shop.api.fields import MoneyField
from shop.values import addresses
from shop.values.money import MAX_AMOUNT
from shop.values.skus import MAX_SKU_LENGTH

MAX_PAIRS, MAX_NAME_LENGTH, MAX_VALUE_LENGTH = 50, 255, 2000
NOWHERE = addresses.Address(country="")
validate_phone = RegexValidator(r"(\d\D*){3}", "Give a telephone number.")

EXAMPLE = {
    "customer": "C001",
    "email": "buyer@example.com",
    "items": [{"sku": "LAPTOP", "quantity": 1}],
    "address": {
        "name": "A Buyer",
        "line1": "1 Main St",
        "city": "Austin",
        "region": "TX",
        "postal_code": "78701",
        "country": "US",
    },
    "payment_method": "pm_ok",
}


def optional(max_length: int, help_text: str | None = None, **more: Any) -> serializers.CharField:
    return serializers.CharField(
        max_length=max_length,
        required=False,
        allow_blank=True,
        allow_null=True,
        help_text=help_text,
        **more,
    )


def given(fields: dict[str, Any]) -> dict[str, Any]:
    """A null means the same as leaving the field out."""
    return {name: value for name, value in fields.items() if value is not None}


class ItemSerializer(serializers.Serializer[Any]):
    sku = serializers.CharField(max_length=MAX_SKU_LENGTH)
    quantity = serializers.IntegerField(min_value=1, max_value=MAX_UNITS)
    unit_price = MoneyField(
        required=False,
        allow_null=True,
        help_text="In place of the catalog's. Needs a `manage` key.",
    )

    def validate(self, attrs: dict[str, Any]) -> Item:
        return Item(**attrs)


class VerbatimField(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        """DRF would take a number, and the caller would get back something else."""
        if not isinstance(data, str):
            self.fail("invalid")
        return data


class MetadataField(serializers.DictField):
    child = VerbatimField(max_length=MAX_VALUE_LENGTH, allow_blank=True, trim_whitespace=False)

    def to_internal_value(self, data: Any) -> dict[str, str]:
        if isinstance(data, dict) and len(data) > MAX_PAIRS:
            raise serializers.ValidationError(f"Give at most {MAX_PAIRS} pairs.")
        pairs = super().to_internal_value(data)
        if not all(0 < len(name) <= MAX_NAME_LENGTH and "\0" not in name for name in pairs):
            raise serializers.ValidationError(f"A name has 1 to {MAX_NAME_LENGTH} characters.")
        return dict(sorted(pairs.items()))  # a retry may list them in another order


class AddressSerializer(serializers.Serializer[Any]):
    """A parcel needs a name, line1, and whichever of city, region and postal code its country does.

    A quote, or an order with nothing to ship, needs only the country and, for tax, the region.
    """

    name = optional(200)
    line1 = optional(200)
    line2 = optional(200)
    city = optional(100)
    region = optional(100)
    postal_code = optional(20)
    country = serializers.CharField(max_length=2, help_text="ISO 3166-1 alpha-2.")

    def validate(self, attrs: dict[str, Any]) -> addresses.Address:
        try:
            return addresses.normalize(given(attrs), partial=True)
        except addresses.InvalidAddress as error:
            raise serializers.ValidationError(dict(error.faults)) from None


class PurchaseSerializer(serializers.Serializer[Any]):
    customer = optional(255, "Your own id for the buyer.")
    email = serializers.EmailField(max_length=254)
    items = ItemSerializer(many=True, allow_empty=False, max_length=MAX_LINES)  # type: ignore[call-arg]
    address = AddressSerializer()
    billing_address = AddressSerializer(
        required=False, allow_null=True, help_text="A whole address, for the invoice."
    )
    tax_id = optional(MAX_TAX_ID_LENGTH, "The buyer's tax number, for the invoice.")
    terms_version = serializers.IntegerField(
        min_value=1,
        required=False,
        allow_null=True,
        help_text="Of the terms that the buyer accepted. 409 unless it is in force.",
    )
    payment_method = optional(255, "Without it, the buyer pays at `action_url`.")
    shipping_method = optional(64, "The cheapest by default.")
    coupon = optional(64)
    points = serializers.IntegerField(
        min_value=0, max_value=MAX_AMOUNT, required=False, allow_null=True
    )
    expected_total = MoneyField(required=False, allow_null=True, help_text="409 if it differs.")
    phone = optional(40, validators=[validate_phone])
    reference = optional(255, "Your own id for the order. Its events carry it.")
    metadata = MetadataField(required=False, allow_null=True, help_text="Up to 50 pairs.")
    return_url = optional(
        MAX_URL_LENGTH,
        "Where the buyer goes after paying or giving up, with `order=ID` in its query.",
        validators=[validate_return_url],
    )
    gateway_customer = optional(255, "The gateway's id for the buyer, for a saved card.")

    def validate_billing_address(self, address: addresses.Address | None) -> Any:
        if address and (faults := addresses.missing(address)):
            raise serializers.ValidationError(faults)
        return address

    def validate(self, attrs: dict[str, Any]) -> Purchase:
        return Purchase(**given(attrs | {"items": tuple(attrs["items"])}))


class EstimateSerializer(PurchaseSerializer):
    """An order's body, of which only `items` is needed. An `address` adds shipping and tax."""

    email = serializers.EmailField(
        max_length=254, required=False, allow_blank=True, allow_null=True
    )
    address = AddressSerializer(required=False, allow_null=True)

    def validate(self, attrs: dict[str, Any]) -> Purchase:
        return super().validate({"email": "", "address": NOWHERE} | given(attrs))


# Validating keeps no state, and building a serializer's fields costs more than using them.
read_purchase = PurchaseSerializer().run_validation
read_estimate = EstimateSerializer().run_validation
