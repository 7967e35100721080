"""What it takes to price an order."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import orjson
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import connections
from django.db.models import QuerySet

from catalog.models import STANDARD_TAX_CLASS, Product, TaxRate, currency_changed
from catalog.tax_classes import UNTAXED
from shop.db import bulk
from shop.db.batcher import Batcher
from shop.db.compiled import compiled_once


@dataclass(frozen=True, slots=True)
class Listing:
    sku: str
    name: str
    price: int
    description: str = ""
    options: Mapping[str, str] = field(default_factory=dict)  # in the shop's order
    tax_class: str = STANDARD_TAX_CLASS
    weight_grams: int = 0
    ships: bool = True


@dataclass(frozen=True, slots=True)
class Method:
    code: str
    name: str
    price: int
    free_above: int | None
    countries: Collection[str]
    min_grams: int | None = None  # both bounds are inclusive
    max_grams: int | None = None


@dataclass(frozen=True, slots=True)
class Tax:
    percent: Decimal = Decimal(0)
    included: bool = False
    on_shipping: bool = False
    classes: Mapping[str, str] = field(default_factory=dict)  # percentages, by lower-case name

    def percent_for(self, tax_class: str) -> Decimal:
        name = tax_class.lower()
        return Decimal(self.classes.get(name, 0 if name in UNTAXED else self.percent))


NO_TAX = Tax()


@dataclass(frozen=True, slots=True)
class PriceList:
    products: Mapping[str, Listing]
    methods: tuple[Method, ...] = ()
    tax: Tax = NO_TAX


# Three tables in one statement, because every order pays for each round trip here.
ROWS = """
    SELECT 'product', sku, name, price, CAST(NULL AS bigint), currency,
           weight_grams, CAST(ships AS integer), tax_class, CAST(options AS text)
    FROM catalog_product WHERE active AND sku {among}
    UNION ALL
    SELECT 'method', code, name, price, free_above, CAST(countries AS text),
           min_grams, max_grams, NULL, NULL
    FROM catalog_shippingmethod WHERE active
    UNION ALL
    SELECT 'tax', country, region,
           CAST(included AS integer), CAST(on_shipping AS integer), CAST(percent AS text),
           NULL, NULL, NULL, CAST(classes AS text)
    FROM catalog_taxrate WHERE country {among} AND region {among}
"""


def price_list(skus: Collection[str], *, country: str = "", region: str = "") -> PriceList:
    """At least these products, if on sale, with every shipping method and the place's tax."""
    return _price_list((skus, country, region))


def ways_of_taxing() -> set[str]:
    """Whether tax is "included" in prices, "added" to them, or each in different places."""
    return {"included" if included else "added" for (included,) in _ways_of_taxing()}


@compiled_once
def _ways_of_taxing() -> QuerySet[Any, Any]:
    rates = TaxRate.objects.exclude(percent=0, classes={})
    return rates.order_by().values_list("included").distinct()


def taxed_by_region(country: str) -> bool:
    return TaxRate.objects.filter(country=country).exclude(region="").exists()


def _price_lists(asked: Sequence[tuple[Collection[str], str, str]]) -> list[PriceList]:
    baskets, countries, regions = zip(*asked, strict=True)
    products, methods, taxes = {}, [], {}
    for row in _rows(set().union(*baskets), set(countries), {"", *regions}):
        match row:
            case "product", sku, name, price, _, currency, grams, ships, tax_class, options:
                if currency != settings.SHOP_CURRENCY:
                    raise ImproperlyConfigured(currency_changed(currency))
                products[sku] = Listing(
                    sku, name, price, "", dict(orjson.loads(options)), tax_class, grams, bool(ships)
                )
            case "method", code, name, price, free_above, served, lightest, heaviest, *_:
                served = orjson.loads(served.upper())
                methods.append(Method(code, name, price, free_above, served, lightest, heaviest))
            case "tax", country, region, included, on_shipping, percent, *_, classes:
                taxes[country, region] = Tax(
                    Decimal(percent), bool(included), bool(on_shipping), orjson.loads(classes)
                )
    return [
        PriceList(products, tuple(methods), taxes.get(place) or taxes.get((place[0], ""), NO_TAX))
        for place in zip(countries, regions, strict=True)
    ]


_price_list = Batcher("catalog", _price_lists)


def _rows(*texts: Collection[str]) -> list[Any]:
    amongs, values = zip(*(bulk.any_of(Product, "sku", each) for each in texts), strict=True)
    with connections["catalog"].cursor() as cursor:
        cursor.execute(ROWS.format(among=amongs[0]), values)
        return list(cursor.fetchall())
