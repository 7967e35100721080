"""Products and groups as the API reads and writes them."""

from typing import Any

from django.core.validators import URLValidator
from rest_framework import serializers

from catalog import descriptions, images, tax_classes
from catalog.categories import MAX_CATEGORIES, tidy_categories
from catalog.models import Image, Product, ProductGroup
from catalog.models.images import MAX_ALT_LENGTH, MAX_URL_LENGTH
from catalog.options import tidy_options
from shop.api.fields import MoneyField


class OptionsField(serializers.DictField):
    child = serializers.CharField()

    def to_representation(self, value: Any) -> dict[str, str]:
        return dict(value)

    def to_internal_value(self, data: Any) -> Any:
        values = super().to_internal_value(data)
        return tidy_options((self.child.run_validation(name), values[name]) for name in values)


class GroupField(serializers.CharField):
    def to_representation(self, value: Any) -> str:
        return str(value.handle)

    def run_validation(self, *args: Any, **kwargs: Any) -> ProductGroup | None:
        if (handle := super().run_validation(*args, **kwargs)) is None:
            return None
        if not (group := ProductGroup.objects.filter(handle=handle).first()):
            raise serializers.ValidationError("No group has this handle. PUT the group first.")
        return group


class ImageSerializer(serializers.Serializer[Any]):
    url = serializers.CharField(
        max_length=MAX_URL_LENGTH,
        validators=[URLValidator(["http", "https"])],
        help_text="Where to fetch it from. Once it is stored, our own address for it.",
    )
    alt = serializers.CharField(max_length=MAX_ALT_LENGTH, allow_blank=True, required=False)
    page_url = serializers.CharField(read_only=True, allow_null=True)
    tile_url = serializers.CharField(read_only=True, allow_null=True)
    status = serializers.CharField(read_only=True, help_text="waiting, ready or failed.")
    error = serializers.CharField(read_only=True)

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value({"url": data} if isinstance(data, str) else data)

    def to_representation(self, instance: Image) -> dict[str, Any]:
        stored = instance.state in images.STORED
        address = images.address(instance)
        return {
            "url": address if stored else instance.source_url or address,
            "alt": instance.alt,
            "page_url": images.address(instance, "page") if stored else None,
            "tile_url": images.address(instance, "tile") if stored else None,
            "status": Image.State.READY if stored else instance.state,
            "error": instance.error,
        }


class DescribedSerializer(serializers.ModelSerializer[Any]):
    images = ImageSerializer(many=True, required=False, max_length=images.MAX_IMAGES)  # type: ignore[call-arg]

    owner: str

    def save(self, **key: Any) -> Any:
        listed = self.validated_data.pop("images", None)
        saved = super().save(**key)
        if listed is not None:
            links = [images.ImageLink(**image) for image in listed]
            images.link_images(self.owner, dict.fromkeys(key.values(), links), keep_uploads=False)
            saved.refresh_from_db(fields=["images"])
        return saved

    def to_representation(self, instance: Any) -> dict[str, Any]:
        shown = descriptions.sanitised(instance.description, instance.description_format)
        return super().to_representation(instance) | {"description": shown}


class ProductSerializer(DescribedSerializer):
    price = MoneyField()
    compare_at_price = MoneyField(required=False, allow_null=True)
    group = GroupField(required=False, allow_null=True, help_text="Its group's handle.")
    options = OptionsField(required=False)
    categories = serializers.ListField(
        child=serializers.CharField(), required=False, max_length=MAX_CATEGORIES
    )

    owner = "product"

    class Meta:
        model = Product
        fields = [
            *("sku", "name", "price", "compare_at_price", "description", "description_format"),
            *("active", "group", "options", "position", "tax_class", "weight_grams", "ships"),
            *("categories", "images"),
        ]
        read_only_fields = ["sku"]

    def validate_tax_class(self, name: str) -> str:
        if name != getattr(self.instance, "tax_class", ""):
            tax_classes.validate(name)
        return name

    def validate_categories(self, paths: list[str]) -> list[str]:
        return tidy_categories(paths)


class ProductGroupSerializer(DescribedSerializer):
    variants = ProductSerializer(many=True, read_only=True)

    owner = "group"

    class Meta:
        model = ProductGroup
        fields = ["handle", "name", "description", "description_format", "images", "variants"]
        read_only_fields = ["handle"]
