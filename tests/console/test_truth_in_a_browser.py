"""The dashboard and an order's page while parts are down, and while Stripe has the money.

One shop on PostgreSQL and Redis serves every test. Pages are never reloaded: they keep up by
themselves.
"""

import os
import re
import signal
from contextlib import contextmanager
from uuid import uuid4

import psycopg
import pytest
from playwright.sync_api import expect

from tests.gateways.double import Double
from tests.gateways.support import GOOD, WEBHOOK
from tests.support.browser import log_in, new_context, press
from tests.support.live import LiveShop
from tests.support.servers import Redis, eventually
from tests.support.world import body

pytestmark = pytest.mark.services

PASSWORD = "only for these tests"
ALL_WELL = ".banner.good"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    environment = {
        "SHOP_DATABASE_URL": f"{os.environ['TEST_POSTGRES_URL']}_{uuid4().hex[:8]}",
        "DJANGO_SUPERUSER_PASSWORD": PASSWORD,
        "no_proxy": "127.0.0.1",
    }
    directory = tmp_path_factory.mktemp("truth")
    with (
        Redis() as redis,
        Double() as double,
        LiveShop(directory, SHOP_REDIS_URL=redis.url, **environment, **double.settings) as shop,
    ):
        shop.redis, shop.double = redis, double
        shop.start().command("createsuperuser", "--noinput", "--username=ann", "--email=a@a.test")
        method = {"name": "Post", "price": "5.00", "countries": ["US"]}
        shop.request("PUT", "/api/shipping-methods/post/", method).raise_for_status()
        shop.add_product("BOOK", price="20.00", stock=100)
        yield shop


@pytest.fixture(scope="module")
def operator(shop, chromium):
    with new_context(chromium, base_url=shop.url) as context:
        # The pages' own refresh, sooner.
        context.add_init_script(
            "{const later = setTimeout; setTimeout = (f, ms) => later(f, Math.min(ms, 700));}"
        )
        page = context.new_page()
        page.goto("/admin/")
        log_in(page, "ann", PASSWORD)
        page.locator("#live").wait_for()
        page.close()
        yield context


@pytest.fixture
def dashboard(operator):
    """All is well before each test, and after it."""
    page = operator.new_page()
    page.goto("/admin/")
    page.locator(ALL_WELL).wait_for()
    yield page
    page.locator(ALL_WELL).wait_for()
    for each in operator.pages:
        each.close()


def says(page, text, within="#live"):
    expect(page.locator(within)).to_contain_text(text)


def never_says(page, text):
    assert text not in page.locator("#live").inner_text()


def is_alarmed(dashboard, text):
    says(dashboard, text)
    assert not dashboard.locator(ALL_WELL).count()


def buy(shop, operator):
    """The order's id, and its page."""
    id = shop.place(body({"BOOK": 1}, payment_method=GOOD))
    page = operator.new_page()
    page.goto(f"/admin/orders/order/{shop.get(f'/api/orders/{id}/').json()['number']}/change/")
    return id, page


def money(page, name):
    return page.locator(".card", has_text="Money").locator(f"dt:text-is('{name}') + dd")


def do(page, title):
    press(page, title, "link")
    page.get_by_label("Reason").fill("Because.")
    press(page, title)
    page.locator(".messagelist .success").wait_for()


def stripe_tells(shop):
    for event, signature in shop.double.webhooks():
        signed = {"Stripe-Signature": signature, "Content-Type": "application/json"}
        assert shop.http.post(shop.url + WEBHOOK, event, headers=signed).status_code == 204


def latest_refund(shop):
    return shop.double.account.all["refund"][-1]


@contextmanager
def database_down(shop, alias):
    name = shop.database_url(alias).rpartition("/")[2]
    with psycopg.connect(shop.database_url("default"), autocommit=True) as server:
        server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        try:
            end = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s"
            server.execute(end, [name])
            yield
        finally:
            server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


def test_with_the_worker_down(shop, operator, dashboard):
    shop.kill("worker")
    try:
        _, page = buy(shop, operator)
        says(page, "Waiting for a worker")
        says(page, "Pending", "h1")
        says(page, "nothing was charged")
        is_alarmed(dashboard, "The checkout flow is behind")
        is_alarmed(dashboard, "No worker has finished a task lately.")
    finally:
        shop.launch("worker")
    says(page, "Confirmed", "h1")


def test_with_redis_down(shop, operator, dashboard):
    shop.redis.stop(signal.SIGKILL)
    try:
        _, page = buy(shop, operator)
        says(page, "Waiting for a worker")
        is_alarmed(dashboard, "Redis cannot be reached")
        never_says(dashboard, "Running")
        never_says(dashboard, "No worker has finished")  # that cannot be known
    finally:
        shop.redis.start()
    says(page, "Confirmed", "h1")


def test_with_the_payments_database_down(shop, operator, dashboard):
    _, paid = buy(shop, operator)
    says(paid, "Confirmed", "h1")
    with database_down(shop, "payments"):
        _, page = buy(shop, operator)
        is_alarmed(dashboard, "The payments database cannot be reached.")
        is_alarmed(dashboard, "1 order is failing at charge")
        says(page, "Failing", ".stages")
        for each in (paid, page):
            says(each, "Unknown: the payments database cannot be reached.")
            says(each, "Reserved: 1")
            never_says(each, "nothing was charged")
    says(page, "Confirmed", "h1")
    expect(money(page, "Charged")).to_have_text("$25.00")


def test_with_a_refund_that_is_pending(shop, operator, dashboard, monkeypatch):
    monkeypatch.setattr(shop.double.account, "refunds_start_as", "pending")
    _, page = buy(shop, operator)
    do(page, "Cancel and compensate")
    says(page, "Undo waiting", ".stages")
    says(page, "Compensating", "h1")
    expect(money(page, "Still owed")).to_have_text("$25.00")
    assert not money(page, "Refunded").count()
    says(dashboard, re.compile(r"Oldest unsettled\s+No\."))
    never_says(dashboard, "failing")

    shop.double.account.end_refund(latest_refund(shop)["id"], "succeeded")
    stripe_tells(shop)
    says(page, "Cancelled", "h1")
    expect(money(page, "Refunded")).to_have_text("$25.00")
    assert not money(page, "Still owed").count()


def test_with_a_refund_that_the_bank_returns(shop, operator, dashboard, monkeypatch):
    id, page = buy(shop, operator)
    do(page, "Cancel and compensate")
    says(page, "Cancelled", "h1")
    returned = latest_refund(shop)["id"]
    monkeypatch.setattr(shop.double.account, "refunds_start_as", "failed")
    shop.double.account.end_refund(returned, "failed")
    stripe_tells(shop)

    is_alarmed(dashboard, "1 order needs attention")
    says(page, "The buyer is owed $25.00.")
    expect(money(page, "Still owed")).to_have_text("$25.00")
    assert not money(page, "Refunded").count()

    do(page, "Take over refund")
    do(page, "Record refund")
    expect(money(page, "Refunded")).to_have_text("$25.00")
    assert shop.double.kept(id) == (2500, 0)


def test_with_a_dispute(shop, operator, dashboard):
    id, page = buy(shop, operator)
    says(page, "Confirmed", "h1")
    dispute = shop.double.account.dispute(shop.double.charges(id)[0]["id"])
    stripe_tells(shop)

    is_alarmed(dashboard, "The buyer's bank disputes")
    says(page, "On hold.")
    expect(money(page, "Charged back")).to_have_text("$25.00")

    shop.double.account.move_dispute(dispute["id"], "won")
    stripe_tells(shop)
    expect(money(page, "Charged back")).to_have_count(0)
    eventually(shop.is_quiet)
    assert "everything agrees" in shop.command("audit").stdout
