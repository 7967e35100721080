"""Shop at size: idle cost, a backlog, memory, and a million past orders.

python -m benchmarks.scale [--size N]; N is the backlog, and the history is 20 times that.
"""

import argparse
import os
import subprocess
import time

from benchmarks.run import BenchmarkRun, Layout, Servers, mixed_order
from tests.support.live import SHOP

# The tables that an order leaves rows in for good, by alias, and each one's id columns.
HISTORY = {
    "orders": {"orders_order": "id", "orders_journalentry": "saga_id"},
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


def multiply_history(run: BenchmarkRun, copies: int) -> None:
    """Copy every order, with all that each context holds for it, under earlier ids."""
    for alias, tables in HISTORY.items():
        for table, key in tables.items():
            query = (
                "SELECT column_name FROM information_schema.columns "
                "WHERE table_name = %s AND is_identity = 'NO'"
            )
            columns = {name: f'"{name}"' for (name,) in run.sql(alias, query, table)}
            changed = {
                key: f"(lpad(to_hex(copy), 4, '0') || substr({key}::text, 5))::uuid",
                "idempotency_key": "idempotency_key || '-' || copy",
                "reference": "CASE WHEN reference = '' THEN '' ELSE copy || reference END",
            }
            values = [changed.get(name, quoted) for name, quoted in columns.items()]
            run.sql(
                alias,
                f"INSERT INTO {table} ({', '.join(columns.values())}) SELECT {', '.join(values)} "
                f"FROM generate_series(1, {copies}) copy, {table} WHERE {key} IS NOT NULL",
            )
        run.sql(alias, "VACUUM ANALYZE")
    run.sql("inventory", RESTATE_STOCK)
    run.sql("default", "CHECKPOINT")


def timed_audit(run: BenchmarkRun) -> str:
    began = time.monotonic()
    audit = subprocess.Popen([*SHOP, "audit"], env=run.shop.environment)
    _, status, usage = os.wait4(audit.pid, 0)
    assert status == 0, "the audit found something"
    return f"{time.monotonic() - began:.0f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=50_000)
    size = parser.parse_args().size
    sample = size // 10
    with Servers() as servers, servers.run("Shop", Layout(1, 1), SHOP_AUDIT_SECONDS="86400") as run:
        run.rate(mixed_order, sample // 5)
        print("Idle, % of a core:", run.idle_percent())
        print(f"Usual rate: {run.rate(mixed_order, sample):.0f}/s; MB: {run.memory()}")

        run.stop_workers()
        run.send(mixed_order, size)
        began = time.time()
        run.start_workers()
        print(f"Backlog of {size}: {size / (run.drain() - began):.0f}/s; MB: {run.memory()}")

        rest = size - sample - sample // 5
        print(f"{rest} more: {run.rate(mixed_order, rest):.0f}/s; MB: {run.memory()}")

        multiply_history(run, 9)
        print(f"With {20 * size} past orders: {run.rate(mixed_order, sample):.0f}/s")
        print("Audit:", timed_audit(run))


main()
