from django.urls import path

from catalog.api.products import GroupDetail, GroupList, ProductDetail, ProductList
from catalog.api.rates import ShippingMethodDetail, ShippingMethodList

urlpatterns = [
    path("shipping-methods/", ShippingMethodList.as_view(), name="shipping-methods"),
    path("shipping-methods/<str:code>/", ShippingMethodDetail.as_view(), name="shipping-method"),
    path("products/", ProductList.as_view(), name="products"),
    path("products/<str:sku>/", ProductDetail.as_view(), name="product"),
    path("product-groups/", GroupList.as_view(), name="product-groups"),
    path("product-groups/<str:handle>/", GroupDetail.as_view(), name="product-group"),
]
