from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from shipping import fulfilment, labels
from shipping.api.serializers import (
    ArrivalSerializer,
    DispatchSerializer,
    LabelRequestSerializer,
    LabelSerializer,
    ShipmentSerializer,
)
from shipping.models import Label, Parcel, Shipment
from shipping.reading import with_labels, with_parcels
from shop.api.access import caller
from shop.api.fields import IDEMPOTENCY_KEY, idempotency_key
from shop.api.parcels import ParcelSerializer
from shop.db.locks import patient

VIEW, DISPATCH = ("shipping.view_shipment",), ("shipping.dispatch_shipment",)


class Shipments(generics.GenericAPIView[Shipment]):
    requires = {"GET": VIEW, "POST": DISPATCH}
    queryset = Shipment.objects.exclude(state=Shipment.State.OPEN)
    serializer_class: type[serializers.BaseSerializer[Any]] = ShipmentSerializer
    lookup_field = "order_id"

    def shown(self) -> Response:
        return Response(
            ShipmentSerializer(self.get_object(), context={"request": self.request}).data
        )


class ShipmentList(Shipments, generics.ListAPIView[Shipment]):
    """Shipments, oldest first. Those that are `ready` or `partly_dispatched` wait to be packed."""

    filterset_fields = ["status"]
    ordering = "order_id"

    def paginate_queryset(self, queryset: Any) -> Any:
        return with_labels(with_parcels(list(super().paginate_queryset(queryset) or ())))


class ShipmentDetail(Shipments, generics.RetrieveAPIView[Shipment]):
    """An order's shipment."""


class Dispatch(Shipments):
    """Records that a parcel has left. The same tracking number again changes nothing.

    409 if less is left than `items` asks for, or the shipment may not leave, as when `on_hold`.
    """

    serializer_class = DispatchSerializer

    @extend_schema(responses=ShipmentSerializer)
    @patient
    def post(self, request: Request, order_id: UUID) -> Response:
        shipment = self.get_object()
        fields = DispatchSerializer().run_validation(request.data)
        fulfilment.dispatch(shipment.order_id, **fields, actor=caller(request))
        return self.shown()


class Deliver(Shipments):
    """Records that parcels have arrived. 409 if none is on its way."""

    serializer_class = ArrivalSerializer

    @extend_schema(responses=ShipmentSerializer)
    @patient
    def post(self, request: Request, order_id: UUID) -> Response:
        shipment = self.get_object()
        number = ArrivalSerializer().run_validation(request.data).get("parcel")
        fulfilment.deliver(shipment.order_id, number)
        return self.shown()


class ParcelDetail(generics.RetrieveAPIView[Parcel]):
    """A parcel that has left. PATCH corrects its tracking number, and tells the buyer."""

    requires = {"GET": VIEW, "PATCH": DISPATCH}
    queryset = Parcel.objects.all()
    serializer_class = ParcelSerializer

    def get_object(self) -> Parcel:
        where = {"shipment": self.kwargs["order_id"], "number": self.kwargs["number"]}
        return generics.get_object_or_404(self.get_queryset(), **where)

    @patient
    def patch(self, request: Request, order_id: UUID, number: int) -> Response:
        self.get_object()
        fields = ParcelSerializer().run_validation(request.data)
        fulfilment.correct_tracking_number(order_id, number, **fields, actor=caller(request))
        return Response(ParcelSerializer(self.get_object()).data)


class Labels(Shipments):
    """A shipment's labels, oldest first.

    POST starts to buy one. Read it until it is `ready` or `failed`, and dispatch with its number.
    """

    serializer_class = LabelRequestSerializer
    pagination_class = None
    filter_backends = ()

    @extend_schema(responses=LabelSerializer(many=True))
    def get(self, request: Request, order_id: UUID) -> Response:
        rows = self.get_object().all_labels
        return Response(LabelSerializer(rows, many=True, context={"request": request}).data)

    @extend_schema(
        responses={201: LabelSerializer, 200: LabelSerializer}, parameters=[IDEMPOTENCY_KEY]
    )
    @patient
    def post(self, request: Request, order_id: UUID) -> Response:
        shipment, key = self.get_object(), idempotency_key(request) or ""
        fields = LabelRequestSerializer().run_validation(request.data)
        id, new = labels.request_label(order_id, **fields, key=key, actor=caller(request))
        shown = LabelSerializer(shipment.labels.get(pk=id), context={"request": request}).data
        return Response(shown, 201 if new else 200, headers={"Location": f"{request.path}{id}/"})


class OneLabel(generics.GenericAPIView[Label]):
    requires = {"GET": VIEW, "POST": DISPATCH}
    queryset = Label.objects.all()
    serializer_class: type[serializers.BaseSerializer[Any]] = LabelSerializer

    def get_object(self) -> Label:
        where = {"shipment": self.kwargs["order_id"], "pk": self.kwargs["id"]}
        return generics.get_object_or_404(self.get_queryset(), **where)


class LabelDetail(OneLabel, generics.RetrieveAPIView[Label]):
    """One label."""


class Void(OneLabel):
    """Withdraws a label at once, and has the carrier void it. 409 once its parcel has left."""

    serializer_class = serializers.Serializer

    @extend_schema(request=None, responses={202: LabelSerializer})
    @patient
    def post(self, request: Request, order_id: UUID, id: UUID) -> Response:
        labels.revoke_label(order_id, self.get_object().pk, actor=caller(request))
        return Response(LabelSerializer(self.get_object(), context={"request": request}).data, 202)
