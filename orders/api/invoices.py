"""The seller, and an order's invoices."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from orders.api.input import AddressSerializer
from orders.api.output import TaxesField
from orders.api.views import Orders
from orders.models import Invoice, Seller
from shop.api.fields import MoneyField, TimeField
from shop.api.views import Upsert
from shop.values import addresses


class SellerSerializer(serializers.ModelSerializer[Seller]):
    address = AddressSerializer(help_text="A whole address. Its own name may be left out.")

    class Meta:
        model = Seller
        fields = ["name", "address", "tax_id", "email"]

    def validate_address(self, address: addresses.Address) -> dict[str, str]:
        faults = addresses.missing(address)
        faults.pop("name", None)
        if faults:
            raise serializers.ValidationError(faults)
        return asdict(address)

    def save(self, **key: Any) -> Seller:
        """DRF's own would take the address for a related row."""
        self.instance = Seller.objects.update_or_create(**key, defaults=self.validated_data)[0]
        return self.instance


class SellerDetail(Upsert):
    """Who sells. Every order that is confirmed from the first PUT on has an invoice."""

    requires = {"GET": ("orders.view_seller",), "PUT": ("orders.change_seller",)}
    queryset = Seller.objects.all()
    serializer_class = SellerSerializer
    example = {
        "name": "Example GmbH",
        "address": {"line1": "Hauptstraße 1", "city": "Berlin", "postal_code": "10115"}
        | {"country": "DE"},
        "tax_id": "DE123456789",
        "email": "shop@example.com",
    }

    def key(self) -> dict[str, Any]:
        return {"id": 1}

    def get_object(self) -> Seller:
        if (seller := Seller.current()) is None:
            raise NotFound("There is no seller yet, so orders have no invoices.")
        return seller


class InvoiceSerializer(serializers.Serializer[Any]):
    number = serializers.CharField()
    kind = serializers.ChoiceField(Invoice.Kind.choices)
    issued_at = TimeField()
    taxes = TaxesField()
    total = MoneyField(help_text="Positive on a credit note too.")
    currency = serializers.CharField()
    url = serializers.URLField(help_text="A page to print, which needs no login.")


class OrderInvoices(Orders):
    """An order's invoice and its credit notes, oldest first."""

    pagination_class = None
    filter_backends = ()

    @extend_schema(responses=InvoiceSerializer(many=True))
    def get(self, request: Request, id: UUID) -> Response:
        return Response(InvoiceSerializer(self.get_object().invoices.all(), many=True).data)
