"""The contexts' admin lists on PostgreSQL: python -m benchmarks.daily_work [--size N]

There are N rows in each ledger, and a fifth as many products. Pages are rendered in this process,
through all the middleware.
"""

import argparse
import statistics
import time
from typing import Any

from django.db import connections

from benchmarks.console import multiply
from benchmarks.in_process import django_on_postgres

REPEATS = 5
SERIES = "SELECT n, lpad(to_hex(n), 32, '0')::uuid AS uid FROM generate_series(1, {}) n"
SEVENTH = f"{7:032x}"

CATALOG = {
    "catalog_product": {"id": "n", "sku": "'SKU-' || n", "name": "'Product ' || md5(n::text)"},
    "inventory_stock": {"sku": "'SKU-' || n"},
}
LEDGERS = {
    "inventory_movement": {"id": "n", "order_id": "uid", "sku": "'SKU-' || n % 1000"},
    "payments_payment": {"order_id": "uid", "reference": "'ref_' || n"},
    "shipping_shipment": {
        "order_id": "uid",
        "order_number": "n",
        "status": "CASE WHEN n % 1000 = 0 THEN 'ready' ELSE 'delivered' END",
    },
    "promotions_redemption": {"order_id": "uid", "customer": "'C' || n", "email": "n || '@a.b'"},
}
PARCELS = """
    INSERT INTO shipping_parcel
        (shipment_id, number, items, tracking_number, dispatched_at, dispatched_by)
    SELECT order_id, 1, items, 'T' || order_number, created_at, ''
    FROM shipping_shipment WHERE status = 'delivered'
"""
PAGES = {
    "products": "catalog/product/",
    "products, search by SKU": "catalog/product/?q=sku-777",
    "products, search, no match": "catalog/product/?q=no+such+thing",
    "stock, search": "inventory/stock/?q=sku-777",
    "movements": "inventory/movement/",
    "movements of a SKU": "inventory/movement/?q=SKU-7",
    "movements of an order": f"inventory/movement/?q={SEVENTH}",
    "dispatch queue": "shipping/shipment/",
    "shipments, all": "shipping/shipment/?status=all",
    "shipments, by number": "shipping/shipment/?q=7",
    "shipments, by tracking number": "shipping/shipment/?q=T7",
    "payments": "payments/payment/",
    "payments, by reference": "payments/payment/?q=ref_7",
    "payments still owed": "payments/payment/?owing=yes",
    "redemptions, by customer": "promotions/redemption/?q=C7",
}


def fill(size: int) -> Any:
    """Returns a client that is logged in."""
    from django.core.management import call_command

    from promotions.models import Coupon
    from tests.admin.staff import login
    from tests.support.world import World

    call_command("migrate", verbosity=0)
    Coupon.objects.create(code="TEN", percent_off=10)
    with World() as world:
        world.load_products()
        world.buy({"MOUSE": 1, "CABLE": 2}, coupon="TEN")
    for tables, rows in ((CATALOG, size // 5), (LEDGERS, size)):
        for table, values in tables.items():
            alias = table.partition("_")[0]
            multiply(alias, table, SERIES.format(rows), values)
            with connections[alias].cursor() as cursor:
                cursor.execute("DISCARD TEMP")
    with connections["shipping"].cursor() as cursor:
        cursor.execute(PARCELS)
        cursor.execute("ANALYZE shipping_parcel")
    return login("Operators")


def time_pages(client: Any, size: int) -> None:
    print(f"{f'{size:,} rows, {size // 5:,} products':34}{'median ms':>10}{'worst ms':>10}")
    for name, url in PAGES.items():
        times = []
        for _ in range(REPEATS):
            started = time.perf_counter()
            assert client.get(f"/admin/{url}", SERVER_NAME="127.0.0.1").status_code == 200, url
            times.append(1000 * (time.perf_counter() - started))
        print(f"{name:34}{statistics.median(times):10.0f}{max(times):10.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=500_000)
    size = parser.parse_args().size
    with django_on_postgres(fsync="off"):
        time_pages(fill(size), size)


if __name__ == "__main__":
    main()
