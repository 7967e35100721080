"""Anyone may read what is on sale. The rest takes a key or a login."""

from typing import Any

from django.db.models import Exists, OuterRef, Prefetch, QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from catalog import categories, finding, images
from catalog.api.serializers import ProductGroupSerializer, ProductSerializer
from catalog.models import Image, Product, ProductGroup
from catalog.syncing import sync_products
from shop.api import rows
from shop.api.access import PUBLIC, caller
from shop.api.views import Upsert
from shop.db import bulk

WRITE = ("catalog.add_product", "catalog.change_product")


class Products(generics.GenericAPIView[Any]):
    serializer_class: Any = ProductSerializer

    @property
    def sees_all(self) -> bool:
        return bool(getattr(self.request, "user", None) and self.request.user.is_staff)

    def get_queryset(self) -> QuerySet[Any]:
        return self.products().prefetch_related("group")

    def products(self) -> QuerySet[Product]:
        products = Product.objects.all() if self.sees_all else Product.objects.filter(active=True)
        return products.prefetch_related(self.images())

    def images(self) -> Any:
        unseen = [] if self.sees_all else set(Image.State) - set(images.STORED)
        return Prefetch("images", Image.objects.exclude(state__in=unseen))


class Groups(Products):
    serializer_class = ProductGroupSerializer

    def get_queryset(self) -> QuerySet[Any]:
        variants = Prefetch("variants", self.products().order_by("position", "pk"))
        groups = ProductGroup.objects.prefetch_related(variants, self.images())
        on_sale = Exists(Product.objects.filter(group=OuterRef("pk"), active=True))
        return groups if self.sees_all else groups.filter(on_sale)


class ProductFilter(filters.FilterSet):  # type: ignore[misc]
    active = filters.BooleanFilter()
    group = filters.CharFilter("group__handle", help_text="A group's handle.")
    category = filters.CharFilter(method="within", help_text="A path. Includes those below it.")

    def within(self, products: QuerySet[Product], name: str, path: str) -> QuerySet[Product]:
        (tidy,) = categories.tidy_categories([path]) or [""]
        return finding.in_category(products, tidy)


class ProductRows(rows.Rows):
    def validate(self, attrs: Any) -> dict[str, dict[str, Any]]:
        """Looks up all the groups at once."""
        given = super().validate(attrs)
        named = {sku: row["group"] for sku, row in given.items() if row.get("group")}
        known = {group.handle for group in bulk.fetch(ProductGroup, {*named.values()}, by="handle")}
        why = "No group has this handle. PUT the group first."
        if faults := {sku: why for sku, handle in named.items() if handle not in known}:
            raise serializers.ValidationError(rows.by_index(given, "group", faults))
        return given


class ProductRowSerializer(ProductSerializer):
    sku = rows.sku_field()
    group = serializers.CharField(required=False, allow_null=True)  # type: ignore[assignment]

    class Meta(ProductSerializer.Meta):
        read_only_fields: list[str] = []
        list_serializer_class = ProductRows


class ProductList(Products, rows.SyncedList):
    """Every product, by SKU. Without a key or a login, only those on sale.

    PUT creates or updates up to 1,000, all or nothing.
    """

    requires = {"GET": PUBLIC, "PUT": WRITE}
    filterset_class = ProductFilter
    ordering = "sku"
    example = [{"sku": "NOTEBOOK", "name": "Notebook", "price": "4.50"}]

    @extend_schema(
        operation_id="products_sync",
        request=ProductRowSerializer(many=True),
        responses=ProductSerializer(many=True),
        filters=False,
    )
    def put(self, request: Request) -> Response:
        given = ProductRowSerializer(many=True).run_validation(request.data)
        sync_products(given, actor=caller(request))
        stored = {p.sku: p for p in self.get_queryset().filter(bulk.one_of(Product, "sku", given))}
        return Response(ProductSerializer([stored[sku] for sku in given], many=True).data)


class ProductDetail(Products, Upsert):
    """A product. PUT creates or updates it; optional fields left out keep their value."""

    requires = {"GET": PUBLIC, "PUT": WRITE}
    lookup_field = "sku"
    example = {"name": "Notebook", "price": "4.50"}


class GroupList(Groups, generics.ListAPIView[Any]):
    """Every product group, by handle. Without a key or a login, only what is on sale."""

    requires = {"GET": PUBLIC}
    ordering = "handle"


class GroupDetail(Groups, Upsert):
    """A product group. PUT creates or updates it. A product joins it by naming its handle."""

    requires = {"GET": PUBLIC, "PUT": ("catalog.add_productgroup", "catalog.change_productgroup")}
    lookup_field = "handle"
    example = {"name": "Linen shirt"}
