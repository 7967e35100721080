from typing import Any
from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from shipping import fulfilment
from shipping.models import Shipment
from shop.api.access import caller
from shop.api.fields import FrozenOptionsField, TimeField


class ContentSerializer(serializers.Serializer[Any]):
    sku = serializers.CharField()
    name = serializers.CharField()
    options = FrozenOptionsField()
    quantity = serializers.IntegerField()


class ShipmentSerializer(serializers.ModelSerializer[Shipment]):
    items = ContentSerializer(many=True)
    dispatched_at = TimeField(allow_null=True)
    delivered_at = TimeField(allow_null=True)

    class Meta:
        model = Shipment
        fields = [
            "order_id",
            "order_number",
            "status",
            "method",
            "address",
            "items",
            "tracking_number",
            "dispatched_at",
            "delivered_at",
        ]


class DispatchSerializer(serializers.Serializer[Any]):
    tracking_number = serializers.CharField(max_length=100)


class Shipments(generics.GenericAPIView[Shipment]):
    requires = {"GET": ("shipping.view_shipment",), "POST": ("shipping.dispatch_shipment",)}
    queryset = Shipment.objects.all()
    serializer_class: type[serializers.BaseSerializer[Any]] = ShipmentSerializer
    lookup_field = "order_id"


class ShipmentList(Shipments, generics.ListAPIView[Shipment]):
    """Shipments, oldest first. Those with the status `ready` are waiting to be packed."""

    filterset_fields = ["status"]
    ordering = "order_id"


class ShipmentDetail(Shipments, generics.RetrieveAPIView[Shipment]):
    """An order's shipment."""


class Dispatch(Shipments):
    """Records that the parcel has left. 409 unless the shipment is `ready`, as when `on_hold`."""

    serializer_class = DispatchSerializer

    @extend_schema(responses=ShipmentSerializer)
    def post(self, request: Request, order_id: UUID) -> Response:
        shipment = self.get_object()
        fields = DispatchSerializer().run_validation(request.data)
        fulfilment.dispatch(shipment.order_id, **fields, actor=caller(request))
        return Response(ShipmentSerializer(self.get_object()).data)


class Deliver(Shipments):
    """Records that the parcel has arrived. 409 unless the shipment is `dispatched`."""

    serializer_class = serializers.Serializer

    @extend_schema(request=None, responses=ShipmentSerializer)
    def post(self, request: Request, order_id: UUID) -> Response:
        fulfilment.deliver(self.get_object().order_id)
        return Response(ShipmentSerializer(self.get_object()).data)


urlpatterns = [
    path("shipments/", ShipmentList.as_view(), name="shipments"),
    path("shipments/<uuid:order_id>/", ShipmentDetail.as_view(), name="shipment"),
    path("shipments/<uuid:order_id>/dispatch/", Dispatch.as_view(), name="dispatch"),
    path("shipments/<uuid:order_id>/deliver/", Deliver.as_view(), name="deliver"),
]
