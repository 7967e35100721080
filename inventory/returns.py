"""A return's step: units go back on sale, and those that never left stop being reserved."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from inventory import ledger, products
from inventory.models import Movement, Reservation, Restocking
from saga import barrier
from saga.outcomes import Answers
from shop.db import bulk
from shop.db.strays import strays
from shop.values.findings import Finding

Kind = Movement.Kind
REASON = "Return"  # 0.1.0's returns gave none


@dataclass(frozen=True, slots=True)
class Restock:
    return_id: UUID
    order_id: UUID
    items: Sequence[Mapping[str, Any]]  # each: sku, quantity, restock and unsent


def restock(commands: Sequence[Restock]) -> Answers:
    drafts = [Restocking(pk=c.return_id, order_id=c.order_id, items=c.items) for c in commands]
    return barrier.do(drafts, _take_back)


def restocked(return_ids: Collection[UUID]) -> dict[UUID, list[dict[str, Any]]]:
    """The items that each of these returns has brought here."""
    return {each.pk: each.items for each in bulk.fetch(Restocking, return_ids)}


def _take_back(returns: list[Restocking]) -> None:
    skus = {item["sku"] for each in returns for item in each.items}
    with (
        barrier.locked(Reservation, {each.order_id for each in returns}) as reservations,
        ledger.opened(skus, create=True) as stock,
    ):
        by_order = {reservation.pk: reservation for reservation in reservations}
        gone = products.deleted(stock.levels.values())
        for each in returns:
            lost = [item for item in each.items if item["restock"] and item["sku"] in gone]
            items = [{**item, "restock": False} if item in lost else item for item in each.items]
            each.units = sum(_move(stock, by_order[each.order_id], **item) for item in items)
            notes = "".join(f" {item['sku']} is no longer in the catalog." for item in lost)
            each.accept(f"{each.units} back on sale.{notes}")


def _move(
    stock: ledger.Ledger,
    reservation: Reservation,
    *,
    sku: str,
    quantity: int,
    restock: bool,
    unsent: bool,
) -> int:
    """Returns how many went on sale. An unsent unit that does not is written off."""
    counted = (reservation.give_up if unsent else stock.tracked)({sku: quantity}).get(sku, 0)
    available, reserved = counted * restock, -counted * unsent
    if available or reserved:
        kind = (Kind.RELEASED if restock else Kind.ADJUSTED) if unsent else Kind.RETURNED
        notes = {"order_id": reservation.pk, "reason": REASON}
        stock.move(sku, kind, available=available, reserved=reserved, **notes)
    return available


STRAYS = f"""
    SELECT order_id FROM (
        SELECT order_id, available FROM inventory_movement
        WHERE order_id IS NOT NULL AND reason = '{REASON}'
        UNION ALL SELECT order_id, -units FROM inventory_restocking
    ) AS sides
    GROUP BY order_id HAVING SUM(available) <> 0 ORDER BY order_id
"""


def audit() -> Iterator[Finding]:
    yield from strays("inventory", STRAYS, "its returns disagree with the stock ledger")
