"""Anyone may read what is on sale. The rest takes a key or a login."""

from typing import Any

from django.db.models import Exists, OuterRef, Prefetch, QuerySet
from django_filters import rest_framework as filters
from rest_framework import generics

from catalog import browsing, categories, images
from catalog.api.serializers import ProductGroupSerializer, ProductSerializer
from catalog.models import Image, Product, ProductGroup
from shop.api.access import PUBLIC
from shop.api.views import Upsert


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
        if not self.request.user.is_staff or self.form.cleaned_data["active"]:
            products = products.filter(browsing.candidates(tidy))
        return products.filter(categories.within(tidy))


class ProductList(Products, generics.ListAPIView[Any]):
    """Every product, by SKU. Without a key or a login, only those on sale."""

    requires = {"GET": PUBLIC}
    filterset_class = ProductFilter
    ordering = "sku"


class ProductDetail(Products, Upsert):
    """A product. PUT creates or updates it; optional fields left out keep their value."""

    requires = {"GET": PUBLIC, "PUT": ("catalog.add_product", "catalog.change_product")}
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
