"""All that the shop holds about one buyer, in the API's own shapes."""

from types import SimpleNamespace
from typing import Any

import orjson
from django.db.models import prefetch_related_objects
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from orders.api.input import AddressSerializer
from orders.api.invoices import InvoiceSerializer
from orders.api.output import JournalEntrySerializer, OrderSerializer
from orders.erasure import finding
from orders.models import JournalEntry, Order
from payments import contract as payments
from promotions import contract as promotions
from shop.api.fields import MoneyField, TimeField
from shop.db import bulk, clock
from shop.privacy import traces


class ExportedMoneySerializer(serializers.Serializer[Any]):
    kind = serializers.CharField(help_text="`payment`, `refund` or `dispute`.")
    status = serializers.CharField()
    amount = MoneyField()
    reference = serializers.CharField()
    detail = serializers.CharField()


class ExportedInvoiceSerializer(InvoiceSerializer):
    bill_to = AddressSerializer(source="parties.bill_to")
    ship_to = AddressSerializer(source="parties.ship_to", allow_null=True)


class ExportedOrderSerializer(OrderSerializer):
    money = serializers.SerializerMethodField()
    invoices = ExportedInvoiceSerializer(many=True)
    timeline = serializers.SerializerMethodField()

    @extend_schema_field(JournalEntrySerializer(many=True))
    def get_timeline(self, order: Order) -> Any:
        return JournalEntrySerializer(self.context["timelines"][order.id], many=True).data

    @extend_schema_field(ExportedMoneySerializer(many=True))
    def get_money(self, order: Order) -> Any:
        if (payment := self.context["payments"].get(order.id)) is None:
            return []
        kinds = {"payment": [payment], "refund": payment.refunds, "dispute": payment.disputes}
        rows = [
            SimpleNamespace(
                kind=kind,
                status=each.status,
                amount=each.amount,
                currency=order.currency,
                reference=each.reference,
                detail=getattr(each, "detail", ""),
            )
            for kind, found in kinds.items()
            for each in found
        ]
        return ExportedMoneySerializer(rows, many=True).data


class ExportedPointsSerializer(serializers.Serializer[Any]):
    at = TimeField()
    kind = serializers.CharField()
    points = serializers.IntegerField()
    order_id = serializers.UUIDField(allow_null=True)
    reason = serializers.CharField()


class ExportedAccountSerializer(serializers.Serializer[Any]):
    customer = serializers.CharField()
    balance = serializers.IntegerField()
    entries = ExportedPointsSerializer(many=True)


class ExportedCartSerializer(serializers.Serializer[Any]):
    items = serializers.DictField(child=serializers.IntegerField(), source="cart", default=dict)
    typed_at_checkout = serializers.DictField(
        child=serializers.CharField(), source="details", default=dict
    )


class CustomerExportSerializer(serializers.Serializer[Any]):
    email = serializers.CharField()
    exported_at = TimeField()
    orders = ExportedOrderSerializer(many=True)
    loyalty_accounts = ExportedAccountSerializer(many=True)
    carts = ExportedCartSerializer(many=True)


def export(email: str) -> Any:
    """A loyalty account that others share is not theirs alone to read."""
    orders = finding.orders_of(email)
    buyer = finding.buyer_of(email, orders)
    everything = {
        "email": email.strip(),
        "exported_at": clock.now(),
        "orders": orders,
        "loyalty_accounts": promotions.accounts(buyer.aliases),
        "carts": [session for _, session in traces.sessions_of(buyer)],
    }
    prefetch_related_objects(orders, "invoices", "returns")
    ids = [order.id for order in orders]
    timelines = bulk.grouped(JournalEntry, ids, by="saga_id")
    context = {"payments": payments.statements(ids), "timelines": timelines}
    return CustomerExportSerializer(everything, context=context).data


def as_file(exported: Any) -> str:
    return orjson.dumps(exported, option=orjson.OPT_INDENT_2).decode()
