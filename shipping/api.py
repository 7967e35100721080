from typing import Any
from uuid import UUID

from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from shipping import fulfilment
from shipping.models import MAX_TRACKING_LENGTH, Parcel, Shipment
from shipping.reading import with_parcels
from shop.api.access import caller
from shop.api.fields import FrozenOptionsField, TimeField
from shop.api.units import UnitsField

VIEW, DISPATCH = ("shipping.view_shipment",), ("shipping.dispatch_shipment",)


class ContentSerializer(serializers.Serializer[Any]):
    sku = serializers.CharField()
    name = serializers.CharField()
    options = FrozenOptionsField()
    quantity = serializers.IntegerField()


class ParcelSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(read_only=True)
    items = ContentSerializer(many=True, read_only=True)
    tracking_number = serializers.CharField(max_length=MAX_TRACKING_LENGTH)
    dispatched_at = TimeField(read_only=True)
    delivered_at = TimeField(read_only=True, allow_null=True)


class ShipmentSerializer(serializers.ModelSerializer[Shipment]):
    items = ContentSerializer(many=True)
    unsent = serializers.SerializerMethodField(help_text="What still needs a parcel.")
    parcels = ParcelSerializer(many=True, source="sent_parcels")
    tracking_number = serializers.SerializerMethodField(help_text="The first parcel's.")
    dispatched_at = TimeField(allow_null=True, help_text="When the first parcel left.")
    delivered_at = TimeField(allow_null=True, help_text="When the last one arrived.")

    class Meta:
        model = Shipment
        fields = [
            "order_id",
            "order_number",
            "status",
            "method",
            "address",
            "items",
            "unsent",
            "parcels",
            "tracking_number",
            "dispatched_at",
            "delivered_at",
        ]

    @extend_schema_field(ContentSerializer(many=True))
    def get_unsent(self, shipment: Shipment) -> Any:
        return ContentSerializer(shipment.lines_to_pack, many=True).data

    def get_tracking_number(self, shipment: Shipment) -> str:
        return next((parcel.tracking_number for parcel in shipment.sent_parcels), "")


class DispatchSerializer(serializers.Serializer[Any]):
    tracking_number = serializers.CharField(max_length=MAX_TRACKING_LENGTH)
    items = UnitsField(source="units", help_text="All that is left, by default.")


class ArrivalSerializer(serializers.Serializer[Any]):
    parcel = serializers.IntegerField(
        min_value=1, required=False, help_text="Every parcel on its way, by default."
    )


class Shipments(generics.GenericAPIView[Shipment]):
    requires = {"GET": VIEW, "POST": DISPATCH}
    queryset = Shipment.objects.exclude(state=Shipment.State.OPEN)
    serializer_class: type[serializers.BaseSerializer[Any]] = ShipmentSerializer
    lookup_field = "order_id"


class ShipmentList(Shipments, generics.ListAPIView[Shipment]):
    """Shipments, oldest first. Those that are `ready` or `partly_dispatched` wait to be packed."""

    filterset_fields = ["status"]
    ordering = "order_id"

    def paginate_queryset(self, queryset: Any) -> Any:
        return with_parcels(list(super().paginate_queryset(queryset) or ()))


class ShipmentDetail(Shipments, generics.RetrieveAPIView[Shipment]):
    """An order's shipment."""


class Dispatch(Shipments):
    """Records that a parcel has left. The same tracking number again changes nothing.

    409 if less is left than `items` asks for, or the shipment may not leave, as when `on_hold`.
    """

    serializer_class = DispatchSerializer

    @extend_schema(responses=ShipmentSerializer)
    def post(self, request: Request, order_id: UUID) -> Response:
        shipment = self.get_object()
        fields = DispatchSerializer().run_validation(request.data)
        fulfilment.dispatch(shipment.order_id, **fields, actor=caller(request))
        return Response(ShipmentSerializer(self.get_object()).data)


class Deliver(Shipments):
    """Records that parcels have arrived. 409 if none is on its way."""

    serializer_class = ArrivalSerializer

    @extend_schema(responses=ShipmentSerializer)
    def post(self, request: Request, order_id: UUID) -> Response:
        shipment = self.get_object()
        number = ArrivalSerializer().run_validation(request.data).get("parcel")
        fulfilment.deliver(shipment.order_id, number)
        return Response(ShipmentSerializer(self.get_object()).data)


class ParcelDetail(generics.RetrieveAPIView[Parcel]):
    """A parcel that has left. PATCH corrects its tracking number, and tells the buyer."""

    requires = {"GET": VIEW, "PATCH": DISPATCH}
    queryset = Parcel.objects.all()
    serializer_class = ParcelSerializer

    def get_object(self) -> Parcel:
        where = {"shipment": self.kwargs["order_id"], "number": self.kwargs["number"]}
        return generics.get_object_or_404(self.get_queryset(), **where)

    def patch(self, request: Request, order_id: UUID, number: int) -> Response:
        self.get_object()
        fields = ParcelSerializer().run_validation(request.data)
        fulfilment.correct_tracking_number(order_id, number, **fields, actor=caller(request))
        return Response(ParcelSerializer(self.get_object()).data)


urlpatterns = [
    path("shipments/", ShipmentList.as_view(), name="shipments"),
    path("shipments/<uuid:order_id>/", ShipmentDetail.as_view(), name="shipment"),
    path("shipments/<uuid:order_id>/dispatch/", Dispatch.as_view(), name="dispatch"),
    path("shipments/<uuid:order_id>/deliver/", Deliver.as_view(), name="deliver"),
    path("shipments/<uuid:order_id>/parcels/<int:number>/", ParcelDetail.as_view(), name="parcel"),
]
