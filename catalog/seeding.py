"""Filling a catalog, as the demo does. What exists already is left as it is."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from catalog.models import Format, Product, ProductGroup, ShippingMethod, TaxRate
from catalog.prices import Listing, Method, Tax
from catalog.tiles import reindexing
from shop.db import bulk


def add_group(handle: str, *, name: str, html: str) -> None:
    fields = {"name": name, "description": html, "description_format": Format.HTML}
    ProductGroup.objects.get_or_create(handle=handle, defaults=fields)


def add_products(
    listings: Iterable[Listing],
    *,
    group: str = "",
    categories: Sequence[str] = (),
    compare_at_price: int | None = None,
) -> None:
    shared = {
        "group": ProductGroup.objects.get(handle=group) if group else None,
        "categories": list(categories),
        "compare_at_price": compare_at_price,
    }
    products = [
        Product(**asdict(each) | shared | {"options": list(each.options.items())})
        for each in listings
    ]
    with reindexing([product.sku for product in products]):
        bulk.insert(products, skip_existing=True)


def add_rates(methods: Iterable[Method], taxes: Mapping[tuple[str, str], Tax]) -> None:
    """Taxes are by country and region."""
    for method in methods:
        ShippingMethod.objects.get_or_create(code=method.code, defaults=asdict(method))
    for (country, region), tax in taxes.items():
        TaxRate.objects.get_or_create(country=country, region=region, defaults=asdict(tax))
