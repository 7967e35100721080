from django.urls import path
from rest_framework import generics, serializers

from catalog.models import Product
from shop.api.access import PUBLIC
from shop.api.fields import MoneyField
from shop.api.views import Upsert


class ProductSerializer(serializers.ModelSerializer[Product]):
    price = MoneyField()

    class Meta:
        model = Product
        fields = ["sku", "name", "price", "description", "active"]
        read_only_fields = ["sku"]


class ProductList(generics.ListAPIView[Product]):
    """Every product, by SKU."""

    requires = {"GET": PUBLIC}
    queryset = Product.objects.all()
    serializer_class = ProductSerializer
    filterset_fields = ["active"]
    ordering = "sku"


class ProductDetail(Upsert):
    """A product. PUT creates or updates it; optional fields left out keep their value."""

    requires = {"GET": PUBLIC, "PUT": ("catalog.add_product", "catalog.change_product")}
    queryset = Product.objects.all()
    serializer_class = ProductSerializer
    lookup_field = "sku"


urlpatterns = [
    path("products/", ProductList.as_view(), name="products"),
    path("products/<str:sku>/", ProductDetail.as_view(), name="product"),
]
