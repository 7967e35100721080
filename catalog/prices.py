"""What it takes to price an order."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from catalog.models import Product, currency_changed
from shop.db import bulk


@dataclass(frozen=True, slots=True)
class Listing:
    sku: str
    name: str
    price: int
    description: str = ""


@dataclass(frozen=True, slots=True)
class PriceList:
    products: Mapping[str, Listing]


def price_list(skus: Collection[str]) -> PriceList:
    """Everything needed to price an order of these SKUs. What is not on sale is left out."""
    products = [product for product in bulk.fetch(Product, skus, by="sku") if product.active]
    for product in products:
        if product.currency != settings.SHOP_CURRENCY:
            raise ImproperlyConfigured(currency_changed(product.currency))
    return PriceList({p.sku: Listing(p.sku, p.name, p.price) for p in products})


def add_products(listings: Iterable[Listing]) -> None:
    """Put products on sale. A SKU that exists is left as it is."""
    Product.objects.bulk_create(
        (
            Product(sku=p.sku, name=p.name, price=p.price, description=p.description)
            for p in listings
        ),
        ignore_conflicts=True,
    )
