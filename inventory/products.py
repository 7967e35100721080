"""Stock is only for a product. Inventory knows no products, so a layer above says which exist."""

from collections.abc import Callable, Collection, Mapping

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
    unknown = sorted({sku for check in _checks for sku in check(counts)})
    stray = {stock.sku: stock.on_hand for stock in bulk.fetch(Stock, unknown)}
    removals = {sku for sku, units in stray.items() if counts[sku] < (0 if changes else units)}
    if refused := [sku for sku in unknown if sku not in removals]:
        raise NoSuchProducts(refused)
