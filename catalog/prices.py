"""What it takes to price an order."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal

import orjson
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connections

from catalog.models import Product, currency_changed
from shop.db import bulk

__all__ = ["Listing", "Method", "PriceList", "Tax", "add_products", "price_list"]


@dataclass(frozen=True, slots=True)
class Listing:
    sku: str
    name: str
    price: int
    description: str = ""


@dataclass(frozen=True, slots=True)
class Method:
    code: str
    name: str
    price: int
    free_above: int | None
    countries: Collection[str]


@dataclass(frozen=True, slots=True)
class Tax:
    percent: Decimal = Decimal(0)
    included: bool = False
    on_shipping: bool = False


@dataclass(frozen=True, slots=True)
class PriceList:
    products: Mapping[str, Listing]
    methods: tuple[Method, ...] = ()
    tax: Tax = Tax()


# Three tables in one statement, because every order pays for each round trip here.
ROWS = """
    SELECT 'product', sku, name, price, CAST(NULL AS bigint), currency
    FROM catalog_product WHERE active AND sku {among}
    UNION ALL
    SELECT 'method', code, name, price, free_above, CAST(countries AS text)
    FROM catalog_shippingmethod WHERE active
    UNION ALL
    SELECT 'tax', region, CAST(percent AS text),
           CAST(included AS integer), CAST(on_shipping AS integer), ''
    FROM catalog_taxrate WHERE country = %s AND region IN ('', %s)
"""


def price_list(skus: Collection[str], *, country: str = "", region: str = "") -> PriceList:
    """These products, if they are on sale, with every shipping method and the place's tax."""
    among, values = bulk.any_of(Product, "sku", skus)
    with connections["catalog"].cursor() as cursor:
        cursor.execute(ROWS.format(among=among), [values, country, region])
        rows = cursor.fetchall()
    products, methods, taxes = {}, [], {"": Tax()}
    for row in rows:
        match row:
            case "product", sku, name, price, _, currency:
                if currency != settings.SHOP_CURRENCY:
                    raise ImproperlyConfigured(currency_changed(currency))
                products[sku] = Listing(sku, name, price)
            case "method", code, name, price, free_above, countries:
                served = orjson.loads(countries.upper())
                methods.append(Method(code, name, price, free_above, served))
            case "tax", place, percent, included, on_shipping, _:
                taxes[place] = Tax(Decimal(percent), bool(included), bool(on_shipping))
    return PriceList(products, tuple(methods), taxes.get(region, taxes[""]))


def add_products(listings: Iterable[Listing]) -> None:
    """Put products on sale. A SKU that exists is left as it is."""
    products = [
        Product(sku=each.sku, name=each.name, price=each.price, description=each.description)
        for each in listings
    ]
    Product.objects.bulk_create(products, ignore_conflicts=True)
