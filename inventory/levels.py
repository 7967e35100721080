"""Stock levels as the warehouse changes them: counts, adjustments and returns."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import UUID

from inventory import ledger, stocktake
from inventory.models import MAX_STOCK, Movement, Stock
from inventory.products import deleted, require_products
from shop.db import bulk, once
from shop.errors import Conflict


@dataclass(frozen=True, slots=True)
class Level:
    sku: str
    available: int
    reserved: int
    tracked: bool = True

    @property
    def on_hand(self) -> int:
        return self.available + self.reserved

    def objection(self, on_hand: int) -> str:
        """Why the units on hand cannot become this many; empty if they can."""
        if on_hand < self.reserved:
            return (
                f"{self.sku} has {self.on_hand} on hand, {self.reserved} of them reserved for "
                f"orders, so it cannot go down to {on_hand}."
            )
        if on_hand > MAX_STOCK:
            return f"{self.sku} cannot have more than {MAX_STOCK} on hand."
        return ""


class Miscounted(Conflict):
    def __init__(self, objections: Mapping[str, str]) -> None:
        super().__init__(next(iter(objections.values())))
        self.objections = objections  # by SKU


class Moved(Miscounted):
    """Units have come or gone since the count was made."""


def levels(skus: Collection[str]) -> dict[str, Level]:
    """A SKU that has never had stock is left out."""
    found = bulk.fetch(Stock, skus)
    return {s.sku: Level(s.sku, s.available, s.reserved, s.tracked) for s in found}


def set_on_hand(
    counts: Mapping[str, int],
    *,
    actor: str,
    reason: str = "Counted",
    expected: Mapping[str, int] | None = None,
    tracked: Mapping[str, bool] | None = None,
) -> None:
    """Set each SKU's units on hand, all or nothing. Reservations are never disturbed.

    `expected` holds the units on hand that the counter was shown, which must still be so.
    `tracked` starts or stops counting some SKUs in the same moment.
    """
    switches = {sku: int(counted) for sku, counted in (tracked or {}).items()}
    with stocktake.opened([*counts, *switches]):
        require_products(counts)
        require_products(dict.fromkeys(switches, 0), changes=True)
        if expected and (moved := stocktake.of(expected).differing()):
            raise Moved({row[0]: _moved(Level(*row), expected[row[0]]) for row in moved})
        if misfits := (take := stocktake.of(counts)).misfits():
            raise Miscounted({row[0]: Level(*row).objection(counts[row[0]]) for row in misfits})
        if switches:
            stocktake.of(switches).switch(actor=actor)
        take.record(actor=actor, reason=reason)


def set_tracked(switches: Mapping[str, bool], *, actor: str) -> None:
    """Start or stop counting each SKU. Orders keep what they hold, and the count stays as it is."""
    set_on_hand({}, actor=actor, tracked=switches)


def adjust(sku: str, change: int, *, actor: str, reason: str, key: str = "") -> bool:
    """Add or remove units. False if the actor has made this adjustment under this key already."""
    notes = {"actor": actor, "reason": reason, "key": key}
    with once.keyed(Movement), ledger.opened([sku], create=True) as stock:
        if once.entered(Movement, sku=sku, available=change, **notes):
            return False
        require_products({sku: change}, changes=True)
        _adjust(stock, sku, change, **notes)
    return True


def restock(returns: Collection[tuple[UUID, Mapping[str, int]]]) -> None:
    """Put returned units back on sale, inside the caller's transaction."""
    with ledger.opened({sku for _, lines in returns for sku in lines}, create=True) as stock:
        gone = deleted(stock.levels.values())
        for order_id, lines in returns:
            for sku, units in stock.tracked(lines).items():
                if sku not in gone:
                    stock.move(sku, Movement.Kind.RETURNED, available=units, order_id=order_id)


@contextmanager
def kept_empty(skus: Collection[str]) -> Iterator[None]:
    """For deleting their products. A level that is made only to be locked is not kept."""
    never_stocked = set(skus).difference(levels(skus))
    with stocktake.opened(skus):
        if stocked := [level for level in levels(skus).values() if level.on_hand]:
            raise Moved({level.sku: _moved(level, 0) for level in stocked})
        bulk.having(Stock, "sku", never_stocked).delete()
        yield


def _adjust(stock: ledger.Ledger, sku: str, change: int, **notes: str) -> None:
    level = stock.levels[sku]
    if objection := Level(sku, level.available, level.reserved).objection(level.on_hand + change):
        raise Conflict(objection)
    stock.move(sku, Movement.Kind.ADJUSTED, available=change, reserved=0, **notes)


def _moved(level: Level, expected: int) -> str:
    return f"{level.sku} had {expected} on hand, and now has {level.on_hand}."
