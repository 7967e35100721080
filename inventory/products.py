"""Stock is only for a product. Inventory knows no products, so a layer above says which exist."""

from collections.abc import Callable, Collection, Mapping

from inventory.models import Stock
from shop.db import bulk
from shop.errors import Invalid

Unknown = Callable[[Collection[str]], Collection[str]]

_checks: set[Unknown] = set()


def check_skus_with(unknown: Unknown) -> None:
    """`unknown` returns those of some SKUs that no product has."""
    _checks.add(unknown)


def require_products(counts: Mapping[str, int], *, changes: bool = False) -> None:
    """For new counts, or `changes` to them. Units under a SKU without a product can be removed."""
    unknown = sorted({sku for check in _checks for sku in check(counts)})
    stray = {stock.sku: stock.on_hand for stock in bulk.fetch(Stock, unknown)}
    for sku in unknown:
        if sku not in stray or counts[sku] >= (0 if changes else stray[sku]):
            raise Invalid(f"No product has the SKU “{sku}”. Case matters.", field="sku")
