"""The rules that need both the catalog and inventory.

Stock is only for a product, and a product that has stock or reservations cannot be deleted.
"""

from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager
from typing import Any

from catalog import contract as catalog
from catalog.contract import Count
from inventory import contract as inventory


def connect() -> None:
    inventory.check_skus_with(catalog.unknown_skus)
    catalog.use_stockroom(Stockroom())


class Stockroom(catalog.Stockroom):
    def may_see(self, user: Any) -> bool:
        return bool(user.has_perm("inventory.view_stock"))

    def may_change(self, user: Any) -> bool:
        return bool(user.has_perm("inventory.adjust_stock"))

    def counts(self, skus: Collection[str]) -> Mapping[str, Count]:
        levels = inventory.levels(skus).values()
        known = {level.sku: Count(level.on_hand, level.reserved, level.tracked) for level in levels}
        return dict.fromkeys(skus, Count()) | known

    def objection(self, sku: str, count: Count, on_hand: int) -> str:
        level = inventory.Level(sku, count.on_hand - count.reserved, count.reserved)
        return level.objection(on_hand)

    def change(self, changes: Mapping[str, tuple[Count, Count]], *, actor: str) -> None:
        counts = {
            sku: new.on_hand for sku, (old, new) in changes.items() if new.on_hand != old.on_hand
        }
        seen = {sku: changes[sku][0].on_hand for sku in counts}
        switches = {
            s: new.tracked for s, (old, new) in changes.items() if new.tracked != old.tracked
        }
        inventory.set_on_hand(counts, actor=actor, expected=seen, tracked=switches)

    def keeping(self, skus: Collection[str]) -> Mapping[str, str]:
        return {
            sku: f"{sku} has {level.on_hand} on hand, {level.reserved} of them reserved. "
            "Count it down to 0 first, or untick Active to take it off sale."
            for sku, level in inventory.levels(skus).items()
            if level.on_hand
        }

    def kept_empty(self, skus: Collection[str]) -> AbstractContextManager[None]:
        return inventory.kept_empty(skus)
