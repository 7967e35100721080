"""A shop with a long history: python -m benchmarks.history [--sqlite] [--size N] [PART ...]

One real order, with all that each context holds for it, is copied over 29 days. Of each hundred
copies, one is stuck on its refund, ten are cancelled, and ten have a return. Every part is timed on
that one load. SQLite gets only the orders, and so only the console.
"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

from django.db import connections

from benchmarks import books, buyers, console, daily_work, erasure
from benchmarks.in_process import django_on

PARTS = {"console": console, "daily_work": daily_work, "books": books, "erasure": erasure}

SECONDS = "({now} - 29 * 86400.0 * ({size} - n) / {size})"
KINDS = "n % 100 = 0 AS stuck, n % 10 = 5 AS cancelled, n % 10 = 3 AS returned"
SERIES = {
    "postgresql": f"""
        SELECT n, {KINDS}, to_timestamp({SECONDS}) AS at,
               (lpad(to_hex(({SECONDS} * 1000)::bigint), 12, '0')
                || '70008000' || lpad(to_hex(n), 12, '0'))::uuid AS uid
        FROM generate_series(1, {{size}}) n
    """,
    "sqlite": f"""
        WITH RECURSIVE counting(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counting LIMIT {{size}})
        SELECT n, {KINDS}, datetime({SECONDS}, 'unixepoch') AS at,
               printf('%012x70008000%012x', {SECONDS} * 1000, n) AS uid
        FROM counting
    """,
}
ORDERS = {
    "number": "n",
    "id": "uid",
    "created_at": "series.at",
    "email": "buyers.email",
    "address": "buyers.address",
    "customer": "'C' || buyer",
    "reference": "'R' || n",
    "status": "CASE WHEN stuck THEN 'compensating' WHEN cancelled THEN 'cancelled' "
    "ELSE 'confirmed' END",
    "phase": "CASE WHEN stuck THEN 'compensating' WHEN cancelled THEN 'undone' ELSE 'done' END",
    "reason_code": "CASE WHEN stuck THEN 'shipping_refused' WHEN NOT cancelled THEN '' "
    "WHEN n % 3 = 0 THEN 'out_of_stock' ELSE 'payment_declined' END",
    "settled_at": "CASE WHEN NOT stuck THEN series.at END",
    "due_at": "CASE WHEN stuck THEN coalesce(one.due_at, '2999-01-01 00:00:00') END",
    "step": "CASE WHEN stuck THEN 'charge' ELSE '' END",
    "undos": """CASE WHEN stuck THEN '{"charge": 5}' ELSE one.undos END""",
    "needs_attention": "stuck",
    "return_count": "CAST(returned AS integer)",
}
BY_ORDER, AT = {"order_id": "uid"}, "series.at"
REFERENCE = {"reference": "'ref_' || n"}
# Each table's changed columns, and which orders have a row in it.
TABLES = {
    "orders_order": (ORDERS, f"JOIN buyers ON buyer = n % {buyers.COUNT}"),
    "orders_journalentry": ({"id": "n", "saga_id": "uid"}, ""),
    "orders_outboxevent": (BY_ORDER | {"id": "uid", "position": "n", "occurred_at": AT}, ""),
    "orders_invoice": (BY_ORDER | {"id": "n", "counter": "n", "number": "'INV-X' || n"}, ""),
    "orders_return": (BY_ORDER | {"number": "n", "id": "uid", "accepted_at": AT}, "WHERE returned"),
    "payments_payment": (BY_ORDER | REFERENCE | {"charged_at": AT, "charge_reference": "NULL"}, ""),
    "payments_movement": ({"id": "n", "payment_id": "uid", "at": AT}, "WHERE returned"),
    "shipping_shipment": (BY_ORDER | {"order_number": "n"}, ""),
    "shipping_parcel": ({"id": "n", "shipment_id": "uid", "tracking_number": "'T' || n"}, ""),
    "inventory_movement": (BY_ORDER | {"id": "n", "sku": "'SKU-' || n % 1000"}, ""),
    "promotions_redemption": (BY_ORDER | {"customer": "'C' || n", "email": "n || '@a.b'"}, ""),
    "sandbox_sandboxpayment": (BY_ORDER | REFERENCE, ""),
    "shop_delivery": (BY_ORDER | {"id": "n", "event_id": "uid"}, ""),
}
ENTRIES = f"""
    INSERT INTO orders_searchentry
    SELECT n, words || 'r' || n || ' t' || n || ' '
    FROM ({{series}}) series JOIN buyers ON buyer = n % {buyers.COUNT} WHERE n <= {{indexed}}
"""
LEFT_TO_INDEX = 5000
INDEXES = """
    SELECT indexname, indexdef FROM pg_indexes
    WHERE tablename = %s AND indexname NOT IN (SELECT conname FROM pg_constraint)
"""
NEXT_KEYS = """
    SELECT setval(pg_get_serial_sequence(table_name, column_name), %s)
    FROM information_schema.columns WHERE table_name = %s AND is_identity = 'YES'
"""


def trade() -> None:
    from promotions.models import Coupon
    from tests.books import trading
    from tests.support.returns import make_return
    from tests.support.world import World

    Coupon.objects.create(code="TEN", percent_off=10)
    with World() as world:
        trading.stock_the_shop(world)
        trading.add_seller()
        order = trading.send_off(world, trading.sell(world, coupon="TEN"))
        make_return(order, restock={"BOOK": 1})
        world.advance(5)


def load(cursor: Any, table: str, insert: str) -> None:
    """PostgreSQL builds an index much sooner than it fills one."""
    if cursor.db.vendor == "sqlite":
        cursor.execute(insert)
        return
    cursor.execute("SET statement_timeout = 0")
    cursor.execute("SET maintenance_work_mem = '512MB'")
    indexes = cursor.execute(INDEXES, [table]).fetchall()
    for name, _ in indexes:
        cursor.execute(f"DROP INDEX {name}")
    for statement in (insert, *(creating for _, creating in indexes)):
        cursor.execute(statement)
    cursor.execute("RESET session_replication_role")


def multiply(table: str, series: str, size: int) -> None:
    """Replace a table's rows with a copy of its first for each of the series."""
    (values, which), alias = TABLES[table], table.partition("_")[0].replace("shop", "default")
    with closing(connections[alias]) as connection, connection.cursor() as cursor:
        described = connection.introspection.get_table_description(cursor, table)
        chosen = ", ".join(values.get(each.name, f'one."{each.name}"') for each in described)
        cursor.execute(f"CREATE TEMP TABLE one AS SELECT * FROM {table} ORDER BY 1 LIMIT 1")
        connection.disable_constraint_checking()
        if connection.vendor == "postgresql":
            cursor.execute("SET session_replication_role = replica")  # no foreign keys or triggers
            cursor.execute(NEXT_KEYS, [size, table])
        cursor.execute(f"DELETE FROM {table}")
        copies = f"SELECT {chosen} FROM one CROSS JOIN ({series}) series {which}"
        load(cursor, table, f"INSERT INTO {table} {copies}")
        cursor.execute("DROP TABLE one")


def index(series: str, size: int) -> None:
    """All but the newest, which the product's own indexing is timed on."""
    from orders.models import SearchEntry, SearchProgress

    SearchEntry.objects.all().delete()
    indexed = max(size - LEFT_TO_INDEX, 0)
    with closing(connections["orders"]) as connection, connection.cursor() as cursor:
        load(cursor, "orders_searchentry", ENTRIES.format(series=series, indexed=indexed))
    SearchProgress.objects.update_or_create(pk=1, defaults={"complete_to": indexed})


def settle(alias: str) -> None:
    """As autovacuum would have. During a load, it could not mark new pages as visible to all."""
    with closing(connections[alias]) as connection, connection.cursor() as cursor:
        cursor.execute("VACUUM ANALYZE")


def fill(size: int) -> None:
    from orders.models import Feed
    from orders.models.invoices import Series

    trade()
    buyers.store()
    vendor = connections["orders"].vendor
    series = SERIES[vendor].format(size=size, now=int(time.time()) - 300)
    with ThreadPoolExecutor(1 if vendor == "sqlite" else 2) as pool:
        tables = ["orders_order"] if vendor == "sqlite" else TABLES
        jobs = [pool.submit(index, series, size)]
        jobs += [pool.submit(multiply, table, series, size) for table in tables]
        for job in jobs:
            job.result()
        if vendor == "postgresql":
            list(pool.map(settle, connections))
            connections["default"].cursor().execute("CHECKPOINT")
    Series.objects.update(last=size)
    Feed.objects.update_or_create(pk=1, defaults={"last": size})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--size", type=int, default=500_000)
    parser.add_argument("--sqlite", action="store_true")
    options = parser.parse_args()
    parts = [PARTS[name] for name in (["console"] if options.sqlite else options.parts or PARTS)]
    with django_on(database := "sqlite" if options.sqlite else "postgresql"):
        started = time.monotonic()
        fill(options.size)
        print(f"{options.size:,} orders on {database}, in {time.monotonic() - started:.0f} s")
        for part in parts:
            part.measure(options.size)


if __name__ == "__main__":
    main()
