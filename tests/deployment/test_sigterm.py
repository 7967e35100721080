"""SIGTERM finishes work or hands it back. Leases here last a day, so no test can outwait one."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from signal import SIGTERM
from unittest import mock

import psycopg
import pytest
import redis

from shop.web.server import Supervisor
from tests.chaos.clients import order
from tests.chaos.receiver import Receiver
from tests.support.live import CELERY, LiveShop
from tests.support.servers import eventually, is_listening

HELD = "SELECT 1 FROM orders_order WHERE token IS NOT NULL"
SETTINGS = {
    "SHOP_LEASE_SECONDS": "86400",
    "SHOP_GATEWAY_TIMEOUT_SECONDS": "3",
    "SHOP_WEBHOOKS_ALLOW_PRIVATE": "true",
}


@pytest.fixture(scope="module")
def opened(production):
    production.environment |= SETTINGS
    for name in ("web", "worker"):
        production.kill(name)
    production.launch("web")
    eventually(lambda: is_listening(production.port))
    production.add_product("BOOK", price="19.99", stock=100)
    return production


@pytest.fixture
def shop(opened):
    """With no worker: each test starts its own."""
    yield opened
    if "worker" in opened.processes:
        assert opened.terminate("worker") == 0


@contextmanager
def stock_locked(shop):
    with psycopg.connect(shop.database_url("inventory")) as connection:
        connection.execute("SELECT 1 FROM inventory_stock FOR UPDATE")
        yield


def ask_to_stop(shop, name):
    times = shop.log(name).count("Warm shutdown")
    shop.processes[name].terminate()
    eventually(lambda: shop.log(name).count("Warm shutdown") > times)


def lost_leases(shop):
    return shop.sql("orders", "SELECT saga_id FROM orders_journalentry WHERE action = 'lease'")


@pytest.mark.services
def test_a_worker_hands_back_the_messages_that_it_had_fetched_and_not_started(shop):
    orders = [shop.place(order({"BOOK": 1})) for _ in range(3)]
    with stock_locked(shop), redis.Redis.from_url(shop.redis.url) as broker:
        shop.spawn("worker", [*CELERY, "worker", "--concurrency", "1"], SHOP_COHORT_SIZE="1")
        eventually(lambda: len(shop.sql("orders", HELD)) == 3 and not broker.llen("celery"))
        ask_to_stop(shop, "worker")
    assert shop.exit_status("worker") == 0

    shop.launch("worker")

    assert {shop.settled(id)["status"] for id in orders} == {"confirmed"}
    assert not lost_leases(shop)


@pytest.mark.services
def test_a_worker_hands_back_an_order_that_waits_on_the_gateway(shop):
    hung = shop.place(order({"BOOK": 1}, "pm_hang"))
    shop.launch("worker")
    eventually(lambda: shop.sql("orders", f"{HELD} AND straggling"))

    assert shop.terminate("worker") == 0

    assert not shop.sql("orders", HELD)
    assert "Traceback" not in shop.log("worker")
    shop.launch("worker")
    assert shop.settled(hung)["status"] == "confirmed"


@pytest.mark.services
def test_a_worker_finishes_the_webhook_that_it_is_sending(shop):
    with Receiver() as receiver:
        shop.request("POST", "/api/webhooks/", {"url": receiver.url}).raise_for_status()
        receiver.answering.clear()
        shop.place(order({"BOOK": 1}))
        shop.launch("worker")
        eventually(lambda: receiver.events)

        ask_to_stop(shop, "worker")
        receiver.answering.set()
        assert shop.exit_status("worker") == 0

    leased = "SELECT 1 FROM shop_delivery WHERE status = 'pending' AND attempts > 0"
    assert not shop.sql("default", leased)


@pytest.mark.services
def test_the_web_server_answers_the_request_that_it_has_accepted(shop):
    stored = "SELECT 1 FROM orders_order WHERE idempotency_key = 'last'"
    with ThreadPoolExecutor() as caller:
        reply = caller.submit(
            shop.place, order({"BOOK": 1}), Prefer="wait=2", Idempotency_Key="last"
        )
        eventually(lambda: shop.sql("orders", stored))

        assert shop.terminate("web") == 0

    shop.launch("web", "worker")
    eventually(lambda: is_listening(shop.port))
    assert shop.settled(reply.result())["status"] == "confirmed"


@pytest.mark.embedded
def test_the_embedded_process_leaves_no_order_held(tmp_path):
    with LiveShop(tmp_path, SHOP_SANDBOX_LATENCY_MS="200", **SETTINGS).start() as shop:
        shop.add_product("BOOK", price="19.99", stock=100)
        orders = [shop.place(order({"BOOK": 1}, "pm_hang"))]
        eventually(lambda: shop.sql("orders", f"{HELD} AND straggling"))
        orders += [shop.place(order({"BOOK": 1})) for _ in range(20)]

        assert shop.terminate("web") == 0

        assert shop.sql("orders", "SELECT 1 FROM orders_order WHERE settled_at IS NULL")
        assert not shop.sql("orders", HELD)
        shop.launch("web")
        shop.wait_until_working()
        assert {shop.settled(id)["status"] for id in orders} == {"confirmed"}
        assert "Traceback" not in shop.log("web")


@pytest.mark.embedded
def test_a_signal_that_interrupts_another_does_not_ask_for_the_lock_that_it_holds():
    supervisor = Supervisor("shop.rsgi:application")
    with mock.patch.object(supervisor.main_loop_interrupt, "set") as takes_the_lock:
        takes_the_lock.side_effect = lambda: supervisor.signal_handler_interrupt(SIGTERM, None)
        supervisor.signal_handler_interrupt(SIGTERM, None)

    assert takes_the_lock.call_count == 1
