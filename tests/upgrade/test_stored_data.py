"""This release finishes what each release stored: sagas at every step, and undelivered events."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.live import LiveShop
from tests.support.servers import eventually

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/orders.sql"))

UNFINISHED = [
    ("orders", "orders_order WHERE due_at IS NOT NULL"),
    *(
        (alias, f"{alias}_outboxevent WHERE NOT relayed")
        for alias in ("orders", "inventory", "payments", "shipping")
    ),
    ("default", "shop_delivery WHERE status <> 'delivered'"),
]


@pytest.mark.embedded
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_stored_data_opens_and_its_work_is_finished(release, tmp_path):
    (tmp_path / "data").mkdir()
    for dump in release.glob("*.sql"):
        with closing(sqlite3.connect(tmp_path / "data" / f"{dump.stem}.sqlite3")) as database:
            database.executescript(dump.read_text())

    with LiveShop(tmp_path) as shop:

        def unfinished():
            return [bool(shop.sql(alias, f"SELECT 1 FROM {rows}")) for alias, rows in UNFINISHED]

        assert all(unfinished())
        stored = shop.sql("orders", "SELECT count(*) FROM orders_order")[0][0]
        shop.start()
        returned = "SELECT 1 FROM payments_payment WHERE refunded = 100"
        eventually(lambda: shop.sql("payments", returned) and not any(unfinished()))

        orders = shop.get("/api/orders/").json()["results"]
        assert len(orders) == stored
        assert [o["status"] for o in orders] == [o["email"].partition("@")[0] for o in orders]
        eventually(lambda: shop.command("audit", check=False).returncode == 0, what="a clean audit")
