"""How stock changes: lock the levels, move units, and write both levels and ledger.

`inventory.stocktake` does the same for counts, in SQL.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.db import connections

from inventory.models import Movement, Stock
from shop.db import bulk, instances
from shop.db.strays import strays
from shop.values.findings import Finding


@dataclass
class Ledger:
    levels: Mapping[str, Stock]
    movements: list[Movement] = field(default_factory=list)

    def available(self, sku: str) -> int:
        return self.levels[sku].available if sku in self.levels else 0

    def tracked(self, lines: Mapping[str, int]) -> dict[str, int]:
        """Those whose units are counted. A SKU that has never had stock is counted, at none."""
        levels = self.levels
        return {sku: n for sku, n in lines.items() if sku not in levels or levels[sku].tracked}

    def move(
        self, sku: str, kind: str, *, available: int = 0, reserved: int = 0, **notes: Any
    ) -> None:
        self.levels[sku].available += available
        self.levels[sku].reserved += reserved
        self.movements.append(
            instances.new(
                Movement, sku=sku, kind=kind, available=available, reserved=reserved, **notes
            )
        )


@contextmanager
def opened(skus: Collection[str], *, create: bool = False) -> Iterator[Ledger]:
    """Holds these SKUs' levels until the caller's transaction ends."""
    if create:
        bulk.insert([Stock(sku=sku) for sku in sorted(skus)], skip_existing=True)
    ledger = Ledger({stock.sku: stock for stock in bulk.fetch(Stock, skus, lock=True)})
    yield ledger
    moved = {movement.sku for movement in ledger.movements}
    bulk.update([ledger.levels[sku] for sku in moved], ["available", "reserved", "tracked"])
    bulk.insert(ledger.movements)


# One statement, so one snapshot: orders that are flowing cannot make the two sides differ.
DIFFERENCES = """
    SELECT sku, SUM(available), SUM(reserved)
    FROM (SELECT sku, available, reserved FROM inventory_stock
          UNION ALL SELECT sku, -available, -reserved FROM inventory_movement) AS sides
    GROUP BY sku HAVING SUM(available) <> 0 OR SUM(reserved) <> 0 ORDER BY sku
"""

# An order's movements must leave units reserved exactly while its reservation holds them.
STRAYS = """
    SELECT order_id FROM (
        SELECT order_id, reserved AS units, 0 AS held FROM inventory_movement
        WHERE order_id IS NOT NULL
        UNION ALL SELECT order_id, 0, 1 FROM inventory_reservation
        WHERE state = 'done' AND CASE WHEN remaining IS NOT NULL THEN remaining <> '{}'
            ELSE NOT dispatched AND (counted IS NULL OR counted <> '{}') END
    ) AS sides
    GROUP BY order_id HAVING (SUM(units) <> 0) <> (SUM(held) <> 0) ORDER BY order_id
"""


def audit() -> Iterator[Finding]:
    """Each SKU whose levels are not the sums of its movements, and each stray reservation."""
    with connections["inventory"].cursor() as cursor:
        cursor.execute(DIFFERENCES)
        differences = cursor.fetchall()
    yield from strays("inventory", STRAYS, "its reservation disagrees with the stock ledger")
    for sku, available, reserved in differences:
        yield Finding(
            f"differs from its ledger by {available:+} available and {reserved:+} reserved",
            subject=f"SKU {sku}",
        )
