from django.urls import path
from rest_framework import generics, serializers

from catalog.models import Product, ShippingMethod, validate_country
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
    example = {"name": "Notebook", "price": "4.50"}


class ShippingMethodSerializer(serializers.ModelSerializer[ShippingMethod]):
    price = MoneyField()
    free_above = MoneyField(required=False, allow_null=True)
    countries = serializers.ListField(
        child=serializers.CharField(max_length=2, validators=[validate_country]),
        allow_empty=False,
        max_length=300,
    )

    class Meta:
        model = ShippingMethod
        fields = ["code", "name", "price", "countries", "free_above", "active"]
        read_only_fields = ["code"]

    def validate_countries(self, codes: list[str]) -> list[str]:
        return list(dict.fromkeys(code.upper() for code in codes))


class ShippingMethodList(generics.ListAPIView[ShippingMethod]):
    """Every shipping method, by code."""

    requires = {"GET": ("catalog.view_shippingmethod",)}
    queryset = ShippingMethod.objects.all()
    serializer_class = ShippingMethodSerializer
    ordering = "code"


class ShippingMethodDetail(Upsert):
    """A shipping method. PUT creates or updates it; optional fields left out keep their value."""

    requires = ShippingMethodList.requires | {
        "PUT": ("catalog.add_shippingmethod", "catalog.change_shippingmethod")
    }
    queryset = ShippingMethod.objects.all()
    serializer_class = ShippingMethodSerializer
    lookup_field = "code"
    example = {"name": "Standard", "price": "4.90", "countries": ["US", "CA"]}


urlpatterns = [
    path("shipping-methods/", ShippingMethodList.as_view(), name="shipping-methods"),
    path("shipping-methods/<str:code>/", ShippingMethodDetail.as_view(), name="shipping-method"),
    path("products/", ProductList.as_view(), name="products"),
    path("products/<str:sku>/", ProductDetail.as_view(), name="product"),
]
