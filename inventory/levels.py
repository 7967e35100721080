"""Stock levels as the warehouse changes them: counts, adjustments and returns."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from uuid import UUID

from django.db import IntegrityError, transaction

from inventory import ledger
from inventory.models import MAX_STOCK, Movement, Stock
from shop.db import bulk
from shop.errors import Conflict, KeyReused


@dataclass(frozen=True, slots=True)
class Level:
    sku: str
    available: int
    reserved: int


def levels(skus: Collection[str]) -> dict[str, Level]:
    """A SKU that has never had stock is left out."""
    return {s.sku: Level(s.sku, s.available, s.reserved) for s in bulk.fetch(Stock, skus)}


@transaction.atomic(using="inventory")
def set_on_hand(counts: Mapping[str, int], *, actor: str, reason: str = "Counted") -> None:
    """Set each SKU's units on hand, all or nothing. Reservations are never disturbed."""
    with ledger.opened(counts, create=True) as stock:
        for sku, on_hand in counts.items():
            if change := on_hand - stock.levels[sku].on_hand:
                _adjust(stock, sku, change, actor=actor, reason=reason)


def adjust(sku: str, change: int, *, actor: str, reason: str, key: str = "") -> bool:
    """Add or remove units. False if the actor has made this adjustment under this key already."""
    try:
        with transaction.atomic(using="inventory"), ledger.opened([sku], create=True) as stock:
            if key and (earlier := Movement.objects.filter(actor=actor, key=key).first()):
                if (earlier.sku, earlier.available, earlier.reason) != (sku, change, reason):
                    raise KeyReused
                return False
            _adjust(stock, sku, change, actor=actor, reason=reason, key=key)
    except IntegrityError:  # the same key, at the same instant, under another SKU's lock
        raise KeyReused from None
    return True


def restock(returns: Collection[tuple[UUID, Mapping[str, int]]]) -> None:
    """Put returned units back on sale, inside the caller's transaction."""
    with ledger.opened({sku for _, lines in returns for sku in lines}, create=True) as stock:
        for order_id, lines in returns:
            for sku, units in lines.items():
                stock.move(sku, Movement.Kind.RETURNED, available=units, order_id=order_id)


def _adjust(stock: ledger.Ledger, sku: str, change: int, **notes: str) -> None:
    level = stock.levels[sku]
    if level.available + change < 0:
        raise Conflict(
            f"{sku} has {level.on_hand} on hand, {level.reserved} of them reserved for orders, "
            f"so it cannot go down to {level.on_hand + change}."
        )
    if level.on_hand + change > MAX_STOCK:
        raise Conflict(f"{sku} cannot have more than {MAX_STOCK} on hand.")
    stock.move(sku, Movement.Kind.ADJUSTED, available=change, reserved=0, **notes)
