"""Stock is only for a product. Inventory knows no products, so a layer above says which exist.

Ask while holding the SKUs' levels, which whoever deletes a product holds too.
"""

from collections.abc import Callable, Collection, Iterable, Mapping

from inventory.models import Stock
from shop.db import bulk
from shop.errors import Invalid

Unknown = Callable[[Collection[str]], Collection[str]]

_checks: set[Unknown] = set()


class NoSuchProducts(Invalid):
    def __init__(self, skus: Collection[str]) -> None:
        self.objections = {sku: f"No product has the SKU “{sku}”. Case matters." for sku in skus}
        super().__init__(next(iter(self.objections.values())), field="sku")


def check_skus_with(unknown: Unknown) -> None:
    """`unknown` returns those of some SKUs that no product has."""
    _checks.add(unknown)


def require_products(counts: Mapping[str, int], *, changes: bool = False) -> None:
    """For new counts, or `changes` to them. Units under a SKU without a product can be removed."""
    unknown = _unknown(counts)
    stray = {stock.sku: stock.on_hand for stock in bulk.fetch(Stock, unknown) if stock.on_hand}
    removals = {sku for sku, units in stray.items() if counts[sku] < (0 if changes else units)}
    if refused := [sku for sku in unknown if sku not in removals]:
        raise NoSuchProducts(refused)


def deleted(levels: Iterable[Stock]) -> list[str]:
    """Those whose product has gone. One with units on hand cannot have."""
    return _unknown([level.sku for level in levels if not level.on_hand])


def _unknown(skus: Collection[str]) -> list[str]:
    return sorted({sku for check in _checks for sku in check(skus)}) if skus else []
