from django.urls import path

from catalog.api.products import GroupDetail, GroupList, ProductDetail, ProductList
from catalog.api.rates import ShippingMethodDetail, ShippingMethodList, TaxRateDetail, TaxRateList

urlpatterns = [
    path("shipping-methods/", ShippingMethodList.as_view(), name="shipping-methods"),
    path("shipping-methods/<str:code>/", ShippingMethodDetail.as_view(), name="shipping-method"),
    path("tax-rates/", TaxRateList.as_view(), name="tax-rates"),
    path("tax-rates/<str:place>/", TaxRateDetail.as_view(), name="tax-rate"),
    path("products/", ProductList.as_view(), name="products"),
    path("products/<str:sku>/", ProductDetail.as_view(), name="product"),
    path("product-groups/", GroupList.as_view(), name="product-groups"),
    path("product-groups/<str:handle>/", GroupDetail.as_view(), name="product-group"),
]
