from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from shipping.models import MAX_TRACKING_LENGTH, Label, Shipment
from shop.api.fields import TimeField
from shop.api.parcels import ContentSerializer, ParcelSerializer
from shop.api.units import UnitsField


class LabelSerializer(serializers.ModelSerializer[Label]):
    items = ContentSerializer(many=True)
    url = serializers.SerializerMethodField(help_text="Of the image to print, while `ready`.")
    created_at = TimeField()

    class Meta:
        model = Label
        fields = [
            "id",
            "status",
            "detail",
            "items",
            "carrier",
            "service",
            "price",
            "tracking_number",
            "url",
            "created_at",
        ]

    def get_url(self, label: Label) -> str | None:
        if label.status != Label.Status.READY:
            return None
        return str(self.context["request"].build_absolute_uri(label.url))


class ShipmentSerializer(serializers.ModelSerializer[Shipment]):
    address = serializers.DictField(child=serializers.CharField(), help_text="As in its order.")
    items = ContentSerializer(many=True)
    unsent = serializers.SerializerMethodField(help_text="What still needs a parcel.")
    parcels = ParcelSerializer(many=True, source="sent_parcels")
    labels = LabelSerializer(many=True, source="all_labels")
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
            "labels",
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
    items = UnitsField(
        source="units",
        help_text="By default, those of the label with this number, or all that is left.",
    )


class LabelRequestSerializer(serializers.Serializer[Any]):
    items = UnitsField(source="units", help_text="All that has no label, by default.")


class ArrivalSerializer(serializers.Serializer[Any]):
    parcel = serializers.IntegerField(
        min_value=1, required=False, help_text="Every parcel on its way, by default."
    )
