"""Two web processes and two workers, with payments on a second server, in 100 connections."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from tests.chaos import evidence, verdict
from tests.chaos.clients import Buyer, Clients, opening_stock
from tests.chaos.receiver import Receiver
from tests.chaos.run import audit, open_for_business
from tests.support.live import LiveShop
from tests.support.servers import Postgres, Redis, eventually, is_listening

pytestmark = pytest.mark.services

MOST_ORDERS = 2000
STOCK = opening_stock(MOST_ORDERS)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with (
        Postgres(max_connections=100, fsync="off") as first,
        Postgres(max_connections=100, fsync="off") as second,
        Redis() as broker,
        Receiver() as receiver,
        LiveShop(
            tmp_path_factory.mktemp("hosts"),
            SHOP_DATABASE_URL=first.url(),
            SHOP_PAYMENTS_DATABASE_URL=second.url("payments"),
            SHOP_REDIS_URL=broker.url,
            SHOP_LEASE_SECONDS="86400",  # so that an order left to its lease never settles
            SHOP_GATEWAY_TIMEOUT_SECONDS="1",
            SHOP_WEBHOOKS_ALLOW_PRIVATE="true",
        ) as shop,
    ):
        shop.postgres, shop.receiver = first, receiver
        open_for_business(shop.start("web-2", "worker-2"), STOCK, receiver)
        yield shop


def test_a_rolling_restart_under_load_loses_nothing_and_waits_for_no_lease(shop):
    clients, chance, restarted = Clients(shop), random.Random(1), threading.Event()
    waiting, served = [Buyer.draw(n, chance) for n in range(MOST_ORDERS)], []

    def keep_buying(buyers):
        for buyer in buyers:
            if restarted.wait(0.2):
                return
            served.append(buyer)
            clients.buy(buyer)

    eventually(lambda: all("[queues]" in shop.log(name) for name in ("worker", "worker-2")))
    with ThreadPoolExecutor(4) as callers:
        calls = callers.map(keep_buying, [waiting[n::4] for n in range(4)])
        try:
            eventually(lambda: len(served) >= 12)
            for name in ("worker", "web", "worker-2", "beat", "web-2"):
                assert shop.terminate(name) == 0
                shop.launch(name)
                eventually(
                    lambda name=name: name not in shop.ports or is_listening(shop.ports[name])
                )
        finally:
            restarted.set()
        list(calls)
    eventually(lambda: shop.is_quiet() or time.sleep(0.5))

    found = evidence.gather(shop, served, STOCK, shop.receiver.events)
    assert found.charges
    assert verdict.violations(found) == clients.surprises == audit(shop) == []
    assert 503 not in clients.retries
    assert not shop.sql("default", "SELECT 1 FROM pg_database WHERE datname LIKE '%payments'")
    assert "too many clients" not in (shop.postgres.directory / "log").read_text()


def test_the_first_request_after_a_database_restart_succeeds(shop):
    """Though the pools are full of connections that the server has closed."""
    shop.wait_until_working()
    shop.postgres.stop()
    shop.postgres.start()

    assert shop.get("/health/ready/").status_code == 200


def test_beat_that_starts_during_a_database_outage_waits_for_it_to_end(shop):
    shop.kill("beat")
    shop.postgres.stop()
    shop.launch("beat")
    eventually(lambda: "Beat met an outage" in shop.log("beat"))
    shop.postgres.start()

    with redis.Redis.from_url(shop.environment["SHOP_REDIS_URL"]) as broker:
        broker.flushall()  # its predecessor's heartbeat
    eventually(lambda: shop.get("/health/ready/").json()["beat"] == "ok")
