from collections.abc import Mapping
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from inventory import levels
from inventory.models import MAX_STOCK, Stock
from inventory.products import NoSuchProducts
from shop.api import rows
from shop.api.access import caller
from shop.api.fields import IDEMPOTENCY_KEY, idempotency_key
from shop.api.views import url_key
from shop.db import bulk
from shop.db.locks import patient


class StockSerializer(serializers.ModelSerializer[Stock]):
    on_hand = serializers.IntegerField(min_value=0, max_value=MAX_STOCK, required=False)
    tracked = serializers.BooleanField(required=False, help_text="Untracked goods never run out.")

    class Meta:
        model = Stock
        fields = ["sku", "on_hand", "available", "reserved", "tracked"]
        read_only_fields = ["sku", "available", "reserved"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.keys() <= {"sku"}:
            raise serializers.ValidationError({"on_hand": "Give on_hand, tracked or both."})
        return attrs


class StockRowSerializer(StockSerializer):
    sku = rows.sku_field()

    class Meta(StockSerializer.Meta):
        read_only_fields = ["available", "reserved"]
        list_serializer_class = rows.Rows


class AdjustmentSerializer(serializers.Serializer[Any]):
    change = serializers.IntegerField(min_value=-MAX_STOCK, max_value=MAX_STOCK)
    reason = serializers.CharField(max_length=500)


class StockList(rows.SyncedList):
    """Every SKU's levels. PUT sets up to 1,000, all or nothing."""

    requires = {"GET": ("inventory.view_stock",), "PUT": ("inventory.adjust_stock",)}
    queryset = Stock.objects.all()
    serializer_class = StockSerializer
    ordering = "sku"
    example = [{"sku": "LAPTOP", "on_hand": 40}]

    @extend_schema(
        operation_id="stock_sync",
        request=StockRowSerializer(many=True),
        responses=StockSerializer(many=True),
    )
    def put(self, request: Request) -> Response:
        given = StockRowSerializer(many=True).run_validation(request.data)
        try:
            _set_levels(given, request)
        except NoSuchProducts as error:
            faults = rows.by_index(given, "sku", error.objections)
            raise serializers.ValidationError(faults) from None
        except levels.Miscounted as error:
            raise rows.RowConflicts(rows.by_index(given, "on_hand", error.objections)) from None
        stored = {stock.sku: stock for stock in bulk.fetch(Stock, given)}
        return Response(StockSerializer([stored[sku] for sku in given], many=True).data)


class StockDetail(generics.RetrieveAPIView[Stock]):
    """A SKU's levels. PUT sets `on_hand`, `tracked` or both; fewer than are reserved is 409."""

    requires = {"GET": ("inventory.view_stock",), "PUT": ("inventory.adjust_stock",)}
    queryset = Stock.objects.all()
    serializer_class = StockSerializer
    lookup_field = "sku"
    example = {"on_hand": 40}

    @extend_schema(responses={200: StockSerializer, 201: StockSerializer})
    def put(self, request: Request, sku: str) -> Response:
        # Partial, or a form without the checkbox would stop the count.
        fields = StockSerializer(partial=True).run_validation(request.data)
        existed = levels.levels([url_key(Stock, "sku", sku)])
        _set_levels({sku: fields}, request)
        return Response(StockSerializer(self.get_object()).data, 200 if existed else 201)


class Adjustments(generics.GenericAPIView[Stock]):
    """Adds or removes units, with a reason. Answers with the levels."""

    requires = {"POST": ("inventory.adjust_stock",)}
    serializer_class = AdjustmentSerializer

    @extend_schema(
        parameters=[IDEMPOTENCY_KEY], responses={200: StockSerializer, 201: StockSerializer}
    )
    @patient
    def post(self, request: Request, sku: str) -> Response:
        new = levels.adjust(
            url_key(Stock, "sku", sku),
            **AdjustmentSerializer().run_validation(request.data),
            actor=caller(request),
            key=idempotency_key(request) or "",
        )
        return Response(StockSerializer(Stock.objects.get(sku=sku)).data, 201 if new else 200)


@patient
def _set_levels(given: Mapping[str, Mapping[str, Any]], request: Request) -> None:
    counts, tracked = (
        {sku: row[name] for sku, row in given.items() if name in row}
        for name in ("on_hand", "tracked")
    )
    levels.set_on_hand(counts, tracked=tracked, actor=caller(request))


urlpatterns = [
    path("stock/", StockList.as_view(), name="stock-list"),
    path("stock/<str:sku>/", StockDetail.as_view(), name="stock"),
    path("stock/<str:sku>/adjustments/", Adjustments.as_view(), name="adjustments"),
]
