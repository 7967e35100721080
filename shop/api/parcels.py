"""A parcel, as both an order and its shipment show it."""

from typing import Any

from rest_framework import serializers

from shop.api.fields import FrozenOptionsField, TimeField


class ContentSerializer(serializers.Serializer[Any]):
    sku = serializers.CharField()
    name = serializers.CharField()
    options = FrozenOptionsField()
    quantity = serializers.IntegerField()


class ParcelSerializer(serializers.Serializer[Any]):
    number = serializers.IntegerField(read_only=True)
    status = serializers.CharField(read_only=True, help_text="`dispatched` or `delivered`.")
    items = ContentSerializer(many=True, read_only=True)
    tracking_number = serializers.CharField(max_length=100)
    dispatched_at = TimeField(read_only=True, allow_null=True)
    delivered_at = TimeField(read_only=True, allow_null=True)
