"""A million past orders against none, in alternating runs: python -m benchmarks.million"""

import argparse
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks import report
from benchmarks.run import BenchmarkRun, Layout, Servers, mixed_order
from tests.support.live import SHOP

COPIES = 200
NO_AUDIT = {"SHOP_AUDIT_SECONDS": "86400"}  # the hourly one is timed by itself
# The tables that an order leaves rows in for good, by alias, and each one's id columns.
HISTORY = {
    "orders": {"orders_order": "id", "orders_journalentry": "saga_id", "orders_outboxevent": "id"},
    "inventory": {"inventory_reservation": "order_id", "inventory_movement": "order_id"},
    "payments": {"payments_payment": "order_id"},
    "shipping": {"shipping_shipment": "order_id"},
    "sandbox": {"sandbox_sandboxpayment": "order_id"},
}
RESTATE_STOCK = """
    UPDATE inventory_stock SET available = sums.available, reserved = sums.reserved
    FROM (SELECT sku, sum(available) AS available, sum(reserved) AS reserved
          FROM inventory_movement GROUP BY sku) sums WHERE sums.sku = inventory_stock.sku
"""


INDEX_FOR_SEARCH = """
    INSERT INTO orders_searchentry
    SELECT number, lower(concat(' ', address->>'name', ' ', translate(email, '@.', '  '), ' '))
    FROM orders_order ON CONFLICT DO NOTHING
"""
INDEXED = """
    INSERT INTO orders_searchprogress SELECT 1, max(number) FROM orders_order
    ON CONFLICT (id) DO UPDATE SET complete_to = excluded.complete_to
"""
COLUMNS = """
    SELECT column_name FROM information_schema.columns WHERE table_name = %s AND is_identity = 'NO'
"""
NEW, OLD = "Orders a second on new databases", "Orders a second with the history"


def multiply(run: BenchmarkRun, alias: str, copies: int) -> None:
    """Copy all that this context holds for each order, under earlier ids."""
    for table, key in HISTORY[alias].items():
        columns = {name: f'"{name}"' for (name,) in run.sql(alias, COLUMNS, table)}
        changed = {
            key: f"(lpad(to_hex(copy), 4, '0') || substr({key}::text, 5))::uuid",
            "idempotency_key": "md5(idempotency_key || copy)",
            "reference": "CASE WHEN reference = '' THEN '' ELSE copy || reference END",
        }
        values = [changed.get(name, quoted) for name, quoted in columns.items()]
        run.sql(
            alias,
            f"INSERT INTO {table} ({', '.join(columns.values())}) SELECT {', '.join(values)} "
            f"FROM generate_series(1, {copies}) copy, {table} WHERE {key} IS NOT NULL",
        )
    for statement in {"orders": [INDEX_FOR_SEARCH, INDEXED], "inventory": [RESTATE_STOCK]}.get(
        alias, ()
    ):
        run.sql(alias, statement)
    run.sql(alias, "VACUUM ANALYZE")


def make_history(servers: Servers, databases: str, size: int) -> None:
    with servers.run("Shop", Layout(1, 1), on=databases) as run:
        run.rate(mixed_order, size // COPIES)
        run.stop_workers()
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda alias: multiply(run, alias, COPIES - 1), HISTORY))
        run.sql("default", "CHECKPOINT")


def timed_audit(run: BenchmarkRun) -> str:
    began = time.monotonic()
    audit = subprocess.Popen([*SHOP, "audit"], env=run.shop.environment)
    _, status, usage = os.wait4(audit.pid, 0)
    assert status == 0, "the audit found something"
    return f"{time.monotonic() - began:.0f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--orders", type=int, default=3500, help="in each run")
    options = parser.parse_args()
    rates: dict[str, list[float]] = {NEW: [], OLD: []}
    with Servers() as servers, servers.databases() as history:
        make_history(servers, history, options.size)
        print(f"Loaded {options.size:,} orders.", flush=True)
        for _ in range(options.rounds):
            for name, databases in ((NEW, ""), (OLD, history)):
                with servers.run("Shop", Layout(1, 1), on=databases, **NO_AUDIT) as run:
                    run.rate(mixed_order, options.orders // 5)
                    rates[name].append(run.rate(mixed_order, options.orders))
        report.show(rates)
        with servers.run("Shop", Layout(1, 1), on=history, **NO_AUDIT) as run:
            print("Audit:", timed_audit(run))


main()
