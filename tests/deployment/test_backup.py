"""The commands of docs/backup.md, run on a shop that has traded."""

import re
import shutil
from types import SimpleNamespace

import psycopg
import pytest
from django.conf import settings

from tests.chaos.clients import order
from tests.deployment.manual import follow
from tests.support.live import LiveShop
from tests.support.servers import eventually, require

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def stock_up(shop):
    shop.add_product("BOOK", price="19.99", stock=10)
    shop.request("PUT", "/api/coupons/TEN/", {"percent_off": 10}).raise_for_status()


def buy(shop, payment_method="pm_ok"):
    return shop.settled(shop.place(order({"BOOK": 1}, payment_method) | {"coupon": "TEN"}))["id"]


def status(shop, order_id):
    return shop.get(f"/api/orders/{order_id}/").json()["status"]


def stop(shop):
    for name in list(shop.processes):
        shop.kill(name)


@pytest.mark.embedded
def test_a_running_embedded_shop_is_backed_up_and_restored(tmp_path):
    require("sqlite3")
    with LiveShop(tmp_path, SHOP_SECRET_KEY="").start() as shop:
        stock_up(shop)
        bought, data = buy(shop), tmp_path / "data"
        secret_key = (data / "secret_key").read_text()

        follow(shop, "backup.md", "Back up SQLite", BACKUP=tmp_path / "backup")
        stop(shop)
        shutil.rmtree(data)
        follow(shop, "backup.md", "Restore SQLite", BACKUP=tmp_path / "backup")
        shop.launch("web")
        shop.wait_until_working()

        assert [status(shop, bought), status(shop, buy(shop))] == ["confirmed", "confirmed"]
        assert shop.get("/api/stock/BOOK/").json()["available"] == 8
        assert (data / "secret_key").read_text() == secret_key
        assert "2 orders checked: everything agrees" in shop.command("audit").stdout


@pytest.fixture(scope="module")
def history(production):
    """An older backup, some trade, and a newer backup with one order still in flight."""
    shop, past = production, SimpleNamespace()
    past.older, past.newer = shop.directory / "older", shop.directory / "newer"
    stock_up(shop)
    past.untouched, past.cancelled_since = buy(shop), buy(shop)
    eventually(shop.is_quiet)
    follow(shop, "backup.md", "Back up PostgreSQL", BACKUP=past.older)

    past.confirmed_since = [buy(shop), buy(shop)]
    buy(shop, "pm_declined")  # holds nothing anywhere, so no restore affects it
    shop.request("POST", f"/api/orders/{past.cancelled_since}/cancel/")
    eventually(lambda: status(shop, past.cancelled_since) == "cancelled")
    eventually(shop.is_quiet)
    assert shop.terminate("worker") == 0
    past.in_flight = shop.place(order({"BOOK": 1}))
    stop(shop)
    follow(shop, "backup.md", "Back up PostgreSQL", BACKUP=past.newer)
    return past


@pytest.mark.services
@pytest.mark.parametrize("context", ["inventory", "payments", "shipping", "promotions", "orders"])
def test_the_audit_names_just_the_orders_that_an_older_context_gets_wrong(
    production, history, context
):
    name = production.database_url(context).rpartition("/")[2]
    production.sql("default", f"CREATE DATABASE {name}_kept TEMPLATE {name}")
    try:
        variables = {"BACKUP": history.older, "CONTEXT": context}
        done = follow(production, "backup.md", "Restore one context", check=False, **variables)
    finally:
        production.sql("default", f"DROP DATABASE {name} WITH (FORCE)")
        production.sql("default", f"ALTER DATABASE {name}_kept RENAME TO {name}")

    assert done.returncode == 1
    assert set(UUID.findall(done.stdout)) == {history.cancelled_since, *history.confirmed_since}


@pytest.mark.services
def test_a_restored_shop_finishes_the_orders_that_were_in_flight(production, history):
    server = production.database_url("default").rpartition("/")[0]
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        for alias in ("default", *settings.SHOP_CONTEXTS):
            name = production.database_url(alias).rpartition("/")[2]
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")

    follow(production, "backup.md", "Restore PostgreSQL", BACKUP=history.newer)
    production.launch("web", "worker", "beat")
    production.wait_until_working()

    assert production.settled(history.in_flight)["status"] == "confirmed"
    assert production.get("/api/stock/BOOK/").json()["available"] == 6
    assert "6 orders checked: everything agrees" in production.command("audit").stdout
