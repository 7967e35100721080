"""Orders, quotes and timelines as the API shows them."""

from types import SimpleNamespace
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from orders.api.input import AddressSerializer
from orders.models import JournalEntry, Order, Return, Status
from saga import Awaited
from shop.api.fields import FrozenOptionsField, MoneyField, TimeField
from shop.api.parcels import ParcelSerializer
from shop.values.money import to_major

AWAITED = [who.value for who in Awaited if who is not Awaited.QUEUE]


class OrNull(serializers.CharField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(allow_null=True, **kwargs)

    def to_representation(self, value: str) -> Any:
        return value or None


class LineSerializer(serializers.Serializer[Any]):
    sku = serializers.CharField()
    name = serializers.CharField()
    options = FrozenOptionsField()
    ships = serializers.BooleanField(default=True)
    quantity = serializers.IntegerField()
    unit_price = MoneyField()
    discount = MoneyField(help_text="The whole line's share.")
    tax = MoneyField(help_text="The whole line's share.")
    tax_percent = serializers.CharField(help_text="Such as `8.25`.")


class TaxTotalSerializer(serializers.Serializer[Any]):
    percent = serializers.CharField(help_text="Such as `8.25`. What bears no tax is at `0`.")
    net = MoneyField()
    tax = MoneyField()


@extend_schema_field(TaxTotalSerializer(many=True))
class TaxesField(serializers.Field[Any, Any, Any, Any]):
    def __init__(self) -> None:
        help_text = "Each rate, the highest first. Together they make the total."
        super().__init__(source="*", read_only=True, help_text=help_text)

    def to_representation(self, value: Any) -> list[dict[str, str]]:
        def shown(amount: int) -> str:
            return str(to_major(amount, value.currency))

        return [
            {"percent": t.percent, "net": shown(t.net), "tax": shown(t.tax)} for t in value.taxes
        ]


class ReasonSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()


class DeliverySerializer(serializers.Serializer[Any]):
    status = serializers.ChoiceField(Order.Delivery.choices)
    tracking_number = serializers.CharField()


class TotalsSerializer(serializers.Serializer[Any]):
    currency = serializers.CharField()
    subtotal = MoneyField()
    discount = MoneyField()
    shipping = MoneyField()
    tax = MoneyField()
    tax_included = serializers.BooleanField(help_text="Whether the prices hold the tax already.")
    taxes = TaxesField()
    total = MoneyField()
    shipping_method = OrNull()
    coupon = OrNull()
    points = serializers.IntegerField()


class ShippingOptionSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    name = serializers.CharField()
    price = MoneyField()


class QuoteSerializer(TotalsSerializer):
    items = LineSerializer(many=True, source="lines")
    shipping_options = ShippingOptionSerializer(many=True)


class ReturnedItemSerializer(serializers.Serializer[Any]):
    sku = serializers.CharField()
    quantity = serializers.IntegerField()
    restock = serializers.BooleanField()
    unsent = serializers.BooleanField()


class ReturnSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    number = serializers.IntegerField()
    order_id = serializers.UUIDField()
    status = serializers.ChoiceField(Return.Status.choices)
    needs_attention = serializers.BooleanField()
    by_buyer = serializers.BooleanField()
    items = ReturnedItemSerializer(many=True)
    shipping = serializers.BooleanField()
    currency = serializers.CharField()
    amount = MoneyField(help_text="An estimate while it is `requested`.")
    points = serializers.IntegerField(help_text="Spent on these items, and given back.")
    reason = OrNull(source="note")
    rejection = serializers.SerializerMethodField()
    created_at = TimeField()
    settled_at = TimeField(allow_null=True)

    def get_rejection(self, each: Return) -> str | None:
        return each.rejection or each.reason or None


_lines, _returns = LineSerializer(many=True), ReturnSerializer(many=True)


class OrderHeadSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    number = serializers.IntegerField()
    status = serializers.ChoiceField(Status.choices)
    reason = serializers.SerializerMethodField()
    needs_attention = serializers.BooleanField()
    action_url = OrNull(help_text="Where the buyer must go to pay or authenticate.")
    awaiting = serializers.SerializerMethodField(help_text="Who must act before it goes on.")
    reference = OrNull()
    metadata = serializers.SerializerMethodField()
    return_url = OrNull()
    customer = OrNull()
    gateway_customer = OrNull()
    email = serializers.CharField()
    phone = OrNull()
    address = serializers.SerializerMethodField()
    billing_address = serializers.SerializerMethodField()
    tax_id = OrNull()
    terms_version = serializers.IntegerField(allow_null=True, help_text="As the buyer accepted.")
    erased_at = TimeField(allow_null=True, help_text="When the buyer's data was erased.")
    items = serializers.SerializerMethodField()

    @extend_schema_field(serializers.ChoiceField(AWAITED, allow_null=True))
    def get_awaiting(self, order: Order) -> str | None:
        return order.awaiting if order.awaiting in AWAITED else None

    def get_metadata(self, order: Order) -> dict[str, str]:
        return order.metadata or {}

    @extend_schema_field(ReasonSerializer(allow_null=True))
    def get_reason(self, order: Order) -> dict[str, str] | None:
        return {"code": order.reason_code, "message": order.reason} if order.reason_code else None

    @extend_schema_field(AddressSerializer)
    def get_address(self, order: Order) -> Any:
        return order.address

    @extend_schema_field(AddressSerializer(allow_null=True))
    def get_billing_address(self, order: Order) -> Any:
        return order.billing_address

    @extend_schema_field(LineSerializer(many=True))
    def get_items(self, order: Order) -> Any:
        lines = [SimpleNamespace(**item, currency=order.currency) for item in order.lines]
        return _lines.to_representation(lines)


class OrderSerializer(OrderHeadSerializer, TotalsSerializer):
    delivery = serializers.SerializerMethodField()
    parcels = ParcelSerializer(many=True, source="sent_parcels")
    partly_dispatched = serializers.BooleanField()
    refunded = MoneyField(help_text="So far, for any reason. A chargeback is not a refund.")
    returns = serializers.SerializerMethodField()
    created_at = TimeField()
    updated_at = TimeField(source="last_changed")
    settled_at = TimeField(allow_null=True)

    @extend_schema_field(DeliverySerializer(allow_null=True))
    def get_delivery(self, order: Order) -> dict[str, str] | None:
        if not order.delivery_status:
            return None
        return {"status": order.delivery_status, "tracking_number": order.tracking_number}

    @extend_schema_field(ReturnSerializer(many=True))
    def get_returns(self, order: Order) -> Any:
        stored = order.returns.all() if order.return_count else ()
        return _returns.to_representation(sorted(stored, key=lambda each: each.number))


show_order = OrderSerializer().to_representation


class JournalEntrySerializer(serializers.ModelSerializer[Any]):
    at = TimeField()
    actor = OrNull()

    class Meta:
        model = JournalEntry
        fields = ["at", "step", "action", "outcome", "detail", "actor"]
