"""The ledger's moves for a count of any size, made inside the database.

Checkout waits for a SKU while it is locked. Building a level and a movement in Python for each of
100,000 would hold the locks for longer than a reservation waits, so here SQL does it all.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import orjson
from django.db import connections, transaction

from inventory.models import MAX_STOCK, Movement
from shop.db import clock

COUNTED = """
    WITH counted AS (SELECT key AS sku, CAST(value AS bigint) AS on_hand FROM {pairs}(%s))
"""
# Left to choose, SQLite may scan one side for each row of the other: it cannot know the JSON's
# size, and its statistics may date from a small table. Hence CROSS JOIN, the hint and the upsert.
LEVELS = "counted c CROSS JOIN inventory_stock s {by_key} WHERE s.sku = c.sku"

CREATE = """
    INSERT INTO inventory_stock (sku, available, reserved)
    SELECT sku, 0, 0 FROM counted WHERE true ORDER BY sku {bytewise} ON CONFLICT DO NOTHING
"""
LOCK = f"SELECT count(*) FROM (SELECT 1 FROM {LEVELS} ORDER BY s.sku FOR NO KEY UPDATE OF s) locked"
MISFITS = f"""
    SELECT s.sku, available, reserved FROM {LEVELS} AND on_hand NOT BETWEEN reserved AND {MAX_STOCK}
"""
DIFFERING = f"SELECT s.sku, available, reserved FROM {LEVELS} AND on_hand <> available + reserved"
RECORD = f"""
    INSERT INTO inventory_movement (sku, available, reserved, "key", kind, reason, actor, "at")
    SELECT s.sku, on_hand - available - reserved, 0, '', %s, %s, %s, %s
    FROM {LEVELS} AND on_hand <> available + reserved
"""
SET = """
    INSERT INTO inventory_stock AS s (sku, available, reserved)
    SELECT sku, on_hand, 0 FROM counted WHERE true
    ON CONFLICT (sku) DO UPDATE SET available = excluded.available - s.reserved
    WHERE excluded.available <> s.available + s.reserved
"""
# In these two, a SKU's "count" is 1 to track it and 0 not to.
RECORD_SWITCH = f"""
    INSERT INTO inventory_movement (sku, available, reserved, "key", kind, reason, actor, "at")
    SELECT s.sku, 0, 0, '', %s,
        CASE WHEN s.tracked THEN 'No longer tracked' ELSE 'Tracked from now on' END, %s, %s
    FROM {LEVELS} AND s.tracked <> (on_hand = 1)
"""
SWITCH = """
    INSERT INTO inventory_stock AS s (sku, available, reserved, tracked)
    SELECT sku, 0, 0, on_hand = 1 FROM counted WHERE true
    ON CONFLICT (sku) DO UPDATE SET tracked = excluded.tracked WHERE excluded.tracked <> s.tracked
"""

DIALECTS = {
    "sqlite": {
        "pairs": "json_each",
        "bytewise": "",
        "by_key": "INDEXED BY sqlite_autoindex_inventory_stock_1",
    },
    "postgresql": {"pairs": "json_each_text", "bytewise": 'COLLATE "C"', "by_key": ""},
}


@dataclass(frozen=True, slots=True)
class Stocktake:
    counts: str  # a JSON object of units on hand by SKU

    def misfits(self) -> list[tuple[str, int, int]]:
        """The SKU, available and reserved units of each level that cannot take its count."""
        return self.run(MISFITS)

    def differing(self) -> list[tuple[str, int, int]]:
        """The same, of each level that is not its count."""
        return self.run(DIFFERING)

    def record(self, *, actor: str, reason: str) -> None:
        self.run(RECORD, Movement.Kind.ADJUSTED.value, reason, actor, _now())
        self.run(SET)

    def switch(self, *, actor: str) -> None:
        self.run(RECORD_SWITCH, Movement.Kind.ADJUSTED.value, actor, _now())
        self.run(SWITCH)

    def run(self, statement: str, *parameters: Any) -> list[Any]:
        connection = connections["inventory"]
        sql = (COUNTED + statement).format_map(DIALECTS[connection.vendor])
        with connection.cursor() as cursor:
            cursor.execute(sql, [self.counts, *parameters])
            return cursor.fetchall() if cursor.description else []


def _now() -> str | None:
    return connections["inventory"].ops.adapt_datetimefield_value(clock.now())


def of(counts: Mapping[str, int]) -> Stocktake:
    return Stocktake(orjson.dumps(dict(counts), option=orjson.OPT_SORT_KEYS).decode())


@contextmanager
def opened(skus: Iterable[str]) -> Iterator[None]:
    """A transaction that holds these SKUs' levels, locked in the ledger's order."""
    take = of(dict.fromkeys(skus, 0))
    with transaction.atomic(using="inventory"):
        take.run(CREATE)
        if connections["inventory"].features.has_select_for_update:  # SQLite holds the whole file
            take.run(LOCK)
        yield
