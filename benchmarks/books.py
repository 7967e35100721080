"""The books of a long history, on PostgreSQL: python -m benchmarks.books [--size N]

Every order has an invoice and two tax rates, and one in twenty has a refund. Each export is a
process of its own, so the time includes starting it.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

from django.db import connections

from benchmarks.console import multiply
from benchmarks.in_process import django_on_postgres
from tests.support.live import SHOP

SERIES = """
    SELECT n, md5(n::text)::uuid AS uid, to_timestamp({now} - 60.0 * ({size} - n)) AS at
    FROM generate_series(1, {size}) n
"""
ORDERS = {"number": "n", "id": "uid", "created_at": "at"}
PAYMENTS = {"order_id": "uid", "reference": "'ref_' || n", "charged_at": "at"}
INVOICES = {"id": "n", "counter": "n", "number": "'INV-' || n", "order_id": "uid"}
REFUNDS = """
    INSERT INTO payments_movement (payment_id, kind, amount, reference, at)
    SELECT order_id, 'refund', -1000, 're' || reference, charged_at + interval '1 hour'
    FROM payments_payment WHERE reference ~ '[02468]0$'
"""


def fill(size: int) -> None:
    from django.core.management import call_command

    from tests.books import trading
    from tests.support.world import World

    call_command("migrate", verbosity=0)
    with World() as world:
        trading.stock_the_shop(world)
        trading.add_seller()
        trading.sell(world)
    series = SERIES.format(size=size, now=int(time.time()))
    with connections["orders"].cursor() as cursor:
        cursor.execute("SET session_replication_role = replica")  # no foreign keys or triggers
    multiply("orders", "orders_order", series, ORDERS)
    with connections["orders"].cursor() as cursor:
        cursor.execute("DROP TABLE one")
    multiply("orders", "orders_invoice", series, INVOICES)
    multiply("payments", "payments_payment", series, PAYMENTS)
    with connections["payments"].cursor() as cursor:
        cursor.execute(REFUNDS)
        cursor.execute("ANALYZE")


def time_export(file: Path) -> str:
    began = time.monotonic()
    export = subprocess.Popen([*SHOP, "export_books", file, "--from=2000-01-01", "--to=2999-01-01"])
    _, status, usage = os.wait4(export.pid, 0)
    assert status == 0, "the export failed"
    return (
        f"{time.monotonic() - began:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU), "
        f"{usage.ru_maxrss / 1024:.0f} MB of memory, a file of {file.stat().st_size / 1e6:.1f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=500_000)
    size = parser.parse_args().size
    with django_on_postgres(), tempfile.TemporaryDirectory() as directory:
        fill(size)
        for format in ("csv", "xlsx"):
            print(f"{size:,} orders as {format}: {time_export(Path(directory, f'books.{format}'))}")


if __name__ == "__main__":
    main()
