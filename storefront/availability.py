"""The catalog's products with inventory's counts beside them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from catalog import contract as catalog
from inventory import contract as inventory
from storefront import outages
from storefront.visitors import Visitor

FEW = 5
ENDLESS = 10**18  # of goods that are not tracked: more than any cart can hold


@dataclass(frozen=True, slots=True)
class Stocked[Shown: (catalog.Offer, catalog.Tile)]:
    offer: Shown
    available: int | None  # None while inventory is away: it can be ordered, and the saga decides

    @property
    def sold_out(self) -> bool:
        return self.available == 0

    @property
    def few_left(self) -> bool:
        return self.available is not None and self.available <= FEW

    def lacks(self, quantity: int) -> bool:
        return self.available is not None and self.available < quantity


def stocked(offers: Collection[catalog.Offer], visitor: Visitor) -> list[Stocked[catalog.Offer]]:
    units = _available([offer.sku for offer in offers], visitor)
    return [Stocked(offer, None if units is None else units[offer.sku]) for offer in offers]


def stocked_tiles(tiles: Sequence[catalog.Tile], visitor: Visitor) -> list[Stocked[catalog.Tile]]:
    """A group has what its variants have together."""
    units = _available([sku for tile in tiles for sku in tile.skus], visitor)
    return [
        Stocked(tile, None if units is None else sum(units[sku] for sku in tile.skus))
        for tile in tiles
    ]


def _available(skus: Collection[str], visitor: Visitor) -> Counter[str] | None:
    if not skus:
        return Counter()
    try:
        levels = outages.read("inventory", lambda: inventory.levels(skus))
    except outages.Away:
        return None
    available = visitor.held
    available.update({sku: n.available if n.tracked else ENDLESS for sku, n in levels.items()})
    return available
