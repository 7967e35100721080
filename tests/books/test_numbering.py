"""Invoice numbers on real processes."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from tests.books.trading import SELLER
from tests.support.servers import eventually
from tests.support.world import body

pytestmark = pytest.mark.services

STORING = """
    SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
    AND wait_event_type = 'Lock' AND query LIKE 'INSERT INTO "orders_invoice"%'
"""


def test_numbers_have_no_gap_though_a_worker_dies_while_it_holds_some(production):
    shop = production
    shop.add_product("MUG", price="10.00", stock=1000)
    shop.request("PUT", "/api/seller/", SELLER).raise_for_status()
    methods = ["pm_declined" if n % 7 == 0 else "pm_ok" for n in range(200)]

    with ThreadPoolExecutor(8) as buyers:
        with psycopg.connect(shop.database_url("orders")) as holder:
            holder.execute("LOCK TABLE orders_invoice IN SHARE MODE")  # numbers are taken first
            placing = buyers.map(lambda m: shop.place(body({"MUG": 1}, payment_method=m)), methods)
            eventually(lambda: shop.sql("orders", STORING), what="a worker to take numbers")
            shop.kill("worker")
        shop.launch("worker", "worker-2")
        ids = list(placing)
    eventually(lambda: not shop.waiting("sagas"), what="every order to settle")

    issued = [shop.get(f"/api/orders/{id}/invoices/").json() for id in ids]
    assert [len(each) for each in issued] == [method == "pm_ok" for method in methods]
    in_order = sorted((each["number"], each["issued_at"]) for some in issued for each in some)
    assert [number for number, _ in in_order] == [f"INV-{n:06}" for n in range(1, 172)]
    assert shop.command("audit").returncode == 0
