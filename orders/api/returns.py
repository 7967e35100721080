from typing import Any
from uuid import UUID

import django_filters
from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from orders.api.input import given, optional
from orders.api.output import ReturnSerializer
from orders.api.views import VIEW, Orders
from orders.models import Return
from orders.pricing import MAX_LINES, MAX_UNITS
from orders.returns import deciding, making
from orders.returns.limits import Item
from shop.api.access import caller
from shop.api.fields import IDEMPOTENCY_KEY, MoneyField, idempotency_key
from shop.db.locks import patient
from shop.values.skus import MAX_SKU_LENGTH

RETURN = ("orders.return_order",)
EXAMPLE = {"items": [{"sku": "LAPTOP", "quantity": 1, "restock": True}], "reason": "Unwanted"}
MAX_REASON_LENGTH = 500


def flag(help_text: str) -> serializers.BooleanField:
    return serializers.BooleanField(required=False, allow_null=True, help_text=help_text)


class ReturningItemSerializer(serializers.Serializer[Any]):
    sku = serializers.CharField(max_length=MAX_SKU_LENGTH)
    quantity = serializers.IntegerField(min_value=1, max_value=MAX_UNITS)
    restock = flag("Put them back on sale. By default, only if they are unsent.")
    unsent = flag("They have not left, and now will not.")

    def validate(self, attrs: dict[str, Any]) -> Item:
        fields = given(attrs)
        fields.setdefault("restock", fields.get("unsent", False))
        return Item(**fields)


class ReturnTermsSerializer(serializers.Serializer[Any]):
    items = ReturningItemSerializer(  # type: ignore[call-arg]
        many=True, required=False, allow_null=True, max_length=4 * MAX_LINES
    )
    shipping = flag("Refund shipping too.")
    amount = MoneyField(required=False, allow_null=True, help_text="By default, what was paid.")
    reason = optional(MAX_REASON_LENGTH, "For staff. The buyer does not see it.")


class RejectionSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(max_length=MAX_REASON_LENGTH, help_text="The buyer is told.")


def _read_terms(request: Request, default_items: Any = ()) -> tuple[making.Terms, str]:
    fields = given(ReturnTermsSerializer().run_validation(request.data))
    reason, items = fields.pop("reason", ""), tuple(fields.pop("items", default_items))
    return making.Terms(items=items, **fields), reason


class OrderReturns(Orders):
    """Refunds units of a confirmed order, its shipping, or with only an `amount`, goodwill."""

    requires = {"POST": RETURN}
    serializer_class = ReturnTermsSerializer
    example = EXAMPLE

    @extend_schema(
        responses={201: ReturnSerializer, 200: ReturnSerializer},
        parameters=[IDEMPOTENCY_KEY],
        examples=[OpenApiExample("One laptop", EXAMPLE, request_only=True)],
    )
    def post(self, request: Request, id: UUID) -> Response:
        order, key = self.get_object(), idempotency_key(request) or ""
        terms, reason = _read_terms(request)
        made, new = making.make(order, terms, actor=caller(request), reason=reason, key=key)
        headers = {"Location": reverse("api:return", args=[made.id])}
        return Response(ReturnSerializer(made).data, 201 if new else 200, headers=headers)


class Returns(generics.GenericAPIView[Return]):
    requires = {"GET": VIEW}
    queryset = Return.objects.all()
    serializer_class: type[serializers.BaseSerializer[Any]] = ReturnSerializer
    lookup_field = "id"


class ReturnFilter(django_filters.FilterSet):  # type: ignore[misc]
    order_id = django_filters.UUIDFilter()

    class Meta:
        model = Return
        fields = ["status", "needs_attention"]


class ReturnList(Returns, generics.ListAPIView[Return]):
    """Returns, newest first."""

    filterset_class = ReturnFilter
    ordering = "-number"


class ReturnDetail(Returns, generics.RetrieveAPIView[Return]):
    """One return."""


class Approve(Returns):
    """Accepts a buyer's request. `items` default to those asked for, with nothing restocked."""

    requires = {"POST": RETURN}
    serializer_class = ReturnTermsSerializer

    @extend_schema(responses=ReturnSerializer)
    @patient
    def post(self, request: Request, id: UUID) -> Response:
        asked = self.get_object()
        terms, reason = _read_terms(request, [Item(**item) for item in asked.items])
        approved = deciding.approve(asked, terms, actor=caller(request), reason=reason)
        return Response(ReturnSerializer(approved).data)


class Reject(Returns):
    """Turns a buyer's request down, and tells them why."""

    requires = {"POST": RETURN}
    serializer_class = RejectionSerializer

    @extend_schema(responses=ReturnSerializer)
    @patient
    def post(self, request: Request, id: UUID) -> Response:
        asked, fields = self.get_object(), RejectionSerializer().run_validation(request.data)
        rejected = deciding.reject(asked, actor=caller(request), **fields)
        return Response(ReturnSerializer(rejected).data)
