"""Upgrading a long history from 0.1.0: python -m benchmarks.migration [--size N] [--sqlite]

The history is copies of orders that 0.1.0 really stored, with their journals, payments, refunds,
returns, shipments, reservations and points. One in thirty still has its events and deliveries.
"""

import argparse
import os
import re
import tempfile
import time
from contextlib import ExitStack
from uuid import UUID

from tests.support.live import LiveShop
from tests.support.servers import Postgres
from tests.upgrade.fixtures import restore

PERCENT = {"delivered": 85, "declined": 10, "called-off": 3, "returned": 2}
# Each table's column for the order, and its other unique ids and texts.
TABLES = {
    "orders_order": ("id", [], ["idempotency_key", "email", "customer"]),
    "orders_journalentry": ("order_id", [], []),
    "orders_return": ("order_id", ["id"], []),
    "orders_outboxevent": ("order_id", ["id"], []),
    "payments_payment": ("order_id", [], ["reference"]),
    "payments_refund": ("payment_id", ["id"], ["reference"]),
    "shipping_shipment": ("order_id", [], ["tracking_number"]),
    "inventory_reservation": ("order_id", [], []),
    "promotions_pointsentry": ("order_id", [], ["customer"]),
    "shop_delivery": ("order_id", ["event_id"], []),
}
PRUNED = {"orders_outboxevent", "shop_delivery"}
FIRST_COPY = 1000  # after the fixture's own order numbers
APPLIED = re.compile(r"Applying (\S+)\.\.\..*?OK \((\S+)s\)", re.DOTALL)


class History:
    def __init__(self, shop: LiveShop, size: int) -> None:
        self.shop, self.size = shop, size
        self.on_postgres = bool(shop.database_url("default"))
        self.orders = restore("0.1.0-full", shop)["orders"]

    def fill(self, table: str) -> None:
        alias = table.partition("_")[0].replace("shop", "default")
        listing = (
            "SELECT column_name FROM information_schema.columns WHERE table_name = %s"
            if self.on_postgres
            else "SELECT name FROM pragma_table_info(%s)"
        )
        order, ids, texts = TABLES[table]
        columns = {name: f't."{name}"' for (name,) in self.shop.sql(alias, listing, table)}
        columns.pop("id", None)  # the database counts, unless it is among those below
        columns |= {name: self.uuid(f"CAST(t.{name} AS text)") for name in ids}
        columns |= {name: f"n || t.{name}" for name in texts} | {order: self.uuid()}
        columns |= {name: "n" for name in ("number", "order_number") if name in columns}
        first = 0
        for name, percent in PERCENT.items():
            id = f"'{UUID(self.orders[name]['id']).hex}'"
            if table == "orders_return":  # it refers to its order by number
                ((id,),) = self.shop.sql(alias, f"SELECT number FROM orders_order WHERE id = {id}")
                columns[order] = "n"
            count = self.size * percent // 100
            names = ", ".join(f'"{name}"' for name in columns)
            self.shop.sql(
                alias,
                f"""WITH RECURSIVE copies(n) AS (
                    SELECT {FIRST_COPY + first} UNION ALL SELECT n + 1 FROM copies
                    WHERE n + 1 < {FIRST_COPY + first + count // (30 if table in PRUNED else 1)}
                ), t AS MATERIALIZED (SELECT * FROM {table} WHERE {order} = {id})
                INSERT INTO {table} ({names})
                SELECT {", ".join(columns.values())} FROM copies CROSS JOIN t""",
            )
            first += count
        if self.on_postgres:
            self.shop.sql(alias, f"VACUUM ANALYZE {table}")  # as autovacuum would have

    def uuid(self, original: str = f"'{'0' * 32}'") -> str:
        """The copy's number, and then the end of the original id."""
        end = f"substr(replace({original}, '-', ''), 13)"
        if self.on_postgres:
            return f"(lpad(to_hex(n), 12, '0') || {end})::uuid"
        return f"printf('%012x', n) || {end}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--sqlite", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory, ExitStack() as stack:
        url = "" if options.sqlite else stack.enter_context(Postgres()).url()
        shop, started = LiveShop(directory, SHOP_DATABASE_URL=url), time.perf_counter()
        history = History(shop, options.size)
        for table in TABLES:
            history.fill(table)
        os.sync()
        print(f"stored {options.size:,} orders in {time.perf_counter() - started:.0f} s")

        started = time.perf_counter()
        log = shop.command("migrate", "--verbosity=2").stdout
        seconds = time.perf_counter() - started
    for name, taken in APPLIED.findall(log):
        if float(taken) > seconds / 100:
            print(f"{name:50}{float(taken):8.1f} s")
    print(f"{'shop migrate':50}{seconds:8.1f} s")


if __name__ == "__main__":
    main()
