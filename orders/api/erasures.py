from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from orders.api.customer_export import CustomerExportSerializer, export
from orders.erasure import starting
from orders.models import Erasure
from shop.api.access import caller
from shop.api.fields import IDEMPOTENCY_KEY, TimeField, idempotency_key

EXAMPLE = {"email": "buyer@example.com"}


class BuyerSerializer(serializers.Serializer[Any]):
    email = serializers.EmailField(max_length=254, help_text="In any case.")


class ErasureSerializer(serializers.ModelSerializer[Erasure]):
    status = serializers.CharField(help_text="`processing`, then `completed`.")
    orders = serializers.IntegerField(source="order_count", help_text="How many it covers.")
    created_at = TimeField()
    completed_at = TimeField(source="settled_at", allow_null=True)

    class Meta:
        model = Erasure
        fields = [
            *("id", "status", "orders", "step", "needs_attention"),
            *("actor", "created_at", "completed_at"),
        ]


class Erasures(generics.GenericAPIView[Erasure]):
    requires = {"GET": ("orders.view_erasure",)}
    queryset = Erasure.objects.all()
    serializer_class = ErasureSerializer
    lookup_field = "id"


class ErasureList(Erasures, generics.ListAPIView[Erasure]):
    """Erasures, newest first. None says whose data it was.

    POST starts one, which cannot be undone. It is 409, with the reasons, while the buyer has an
    order or return unsettled, units awaiting dispatch, money owed or a dispute open.
    """

    requires = Erasures.requires | {"POST": ("orders.erase_customer",)}
    ordering = "-number"
    example = EXAMPLE

    @extend_schema(
        request=BuyerSerializer, responses={202: ErasureSerializer}, parameters=[IDEMPOTENCY_KEY]
    )
    def post(self, request: Request) -> Response:
        key = idempotency_key(request) or ""
        erasure = starting.erase(_email(request), actor=caller(request), key=key)
        headers = {"Location": f"{request.path}{erasure.id}/"}
        return Response(ErasureSerializer(erasure).data, 202, headers=headers)


class ErasureDetail(Erasures, generics.RetrieveAPIView[Erasure]):
    """One erasure."""


class CustomerExport(generics.GenericAPIView[Any]):
    """All that the shop holds about one buyer. It is a POST to keep the address out of logs."""

    requires = {"POST": ("orders.export_customer",)}
    serializer_class = BuyerSerializer
    example = EXAMPLE

    @extend_schema(responses={200: CustomerExportSerializer})
    def post(self, request: Request) -> Response:
        return Response(export(_email(request)), headers={"Cache-Control": "no-store"})


def _email(request: Request) -> str:
    return str(BuyerSerializer().run_validation(request.data)["email"])
