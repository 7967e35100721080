"""The catalog's products with inventory's counts beside them."""

from collections.abc import Collection
from dataclasses import dataclass

from catalog import contract as catalog
from inventory import contract as inventory
from storefront import outages
from storefront.visitors import Visitor

FEW = 5


@dataclass(frozen=True, slots=True)
class Stocked:
    offer: catalog.Offer
    available: int | None  # None while inventory is away: it can be ordered, and the saga decides

    @property
    def sold_out(self) -> bool:
        return self.available == 0

    @property
    def few_left(self) -> bool:
        return self.available is not None and self.available <= FEW

    def lacks(self, quantity: int) -> bool:
        return self.available is not None and self.available < quantity


def stocked(offers: Collection[catalog.Offer], visitor: Visitor) -> list[Stocked]:
    if not offers:
        return []
    try:
        levels = outages.read("inventory", lambda: inventory.levels([o.sku for o in offers]))
    except outages.Away:
        return [Stocked(offer, None) for offer in offers]
    available = visitor.held
    available.update({sku: level.available for sku, level in levels.items()})
    return [Stocked(offer, available[offer.sku]) for offer in offers]
