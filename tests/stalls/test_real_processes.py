"""Wrong clocks, silent connections, full stores and abuse, met by one shop of real processes."""

import itertools
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import urlsplit

import pytest
import redis
import requests

from shop.db.config import database
from storefront import limits
from tests.chaos.clients import order
from tests.support.live import LiveShop
from tests.support.proxy import Proxy
from tests.support.receivers import Trickler
from tests.support.servers import Postgres, Redis, eventually
from tests.support.shoppers import DETAILS

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Two web processes, a worker and beat with default settings, behind proxies that can stall.

    The worker's clock is 90 s ahead, and the second web process's an hour behind.
    """
    with (
        Postgres(max_connections=100, fsync="off") as postgres,
        Redis() as redis,
        Proxy(postgres.port) as to_postgres,
        Proxy(redis.port) as to_redis,
        LiveShop(
            tmp_path_factory.mktemp("hosts"),
            SHOP_DATABASE_URL=to_postgres.instead_of(postgres.url()),
            SHOP_REDIS_URL=to_redis.instead_of(redis.url),
            SHOP_WEBHOOKS_ALLOW_PRIVATE="true",
        ) as shop,
    ):
        shop.postgres, shop.redis, shop.proxies = postgres, redis, (to_postgres, to_redis)
        shop.skew_clock("worker", 90)
        shop.skew_clock("web-2", -3600)
        shop.start("web-2")
        shop.add_product("BOOK", price="19.99", stock=10_000)
        yield shop


def readiness(shop, name="web"):
    return shop.http.get(f"http://127.0.0.1:{shop.ports[name]}/health/ready/", timeout=60).json()


def wait_until_well(shop):
    eventually(lambda: not any(readiness(shop, name)["problems"] for name in shop.ports))


def sweep_settles_an_order(shop):
    """Its reply is lost, so it is confirmed only if beat's sweep and a retry both work."""
    return shop.settled(shop.place(order({"BOOK": 1}, "pm_lost_reply")))["status"] == "confirmed"


def test_orders_settle_and_events_arrive_though_no_two_clocks_agree(shop):
    assert sweep_settles_an_order(shop)
    eventually(shop.is_quiet)
    wait_until_well(shop)
    latest = "SELECT max(occurred_at) < now() FROM payments_outboxevent"
    assert shop.sql("payments", latest) == [(True,)]


def test_sweeps_go_on_after_beats_clock_was_an_hour_ahead(shop):
    ahead = "SELECT 1 FROM django_celery_beat_periodictask WHERE last_run_at > now() + '50 min'"
    shop.kill("beat")
    shop.skew_clock("beat", 3600)
    shop.launch("beat")
    eventually(lambda: shop.sql("default", ahead))
    shop.terminate("beat")
    assert shop.sql("default", f"{ahead} AND name LIKE '%.dispatch'")

    shop.skew_clock("beat", 0)
    shop.launch("beat")

    assert sweep_settles_an_order(shop)


def test_readiness_says_when_redis_is_out_of_memory(shop):
    with closing(redis.Redis.from_url(shop.redis.url)) as server:
        server.config_set("maxmemory", 1)
        report = readiness(shop)
        id = shop.place(order({"BOOK": 1}))
        server.config_set("maxmemory", 0)

    assert (report["ready"], report["broker"]) == (True, "full")
    assert "Redis is out of memory." in report["problems"]
    assert shop.settled(id)["status"] == "confirmed"


def test_readiness_says_when_due_work_is_not_taken_up(shop):
    shop.signal("worker", signal.SIGSTOP)
    id = shop.place(order({"BOOK": 1}))
    shop.sql(
        "orders", "UPDATE orders_order SET due_at = due_at - interval '1 min' WHERE id = %s", id
    )
    report = readiness(shop)
    shop.signal("worker", signal.SIGCONT)

    assert (report["ready"], report["sagas"]["checkout"]) == (True, "behind")
    assert shop.settled(id)["status"] == "confirmed"


def test_readiness_fails_while_the_orders_database_has_no_room(shop):
    shop.sql(
        "orders",
        "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql "
        "AS 'BEGIN RAISE disk_full; END';"
        "CREATE TRIGGER no_room BEFORE INSERT ON orders_order EXECUTE FUNCTION no_room()",
    )
    refused = shop.request("POST", "/api/orders/", order({"BOOK": 1}))
    report = readiness(shop, "web-2")
    shop.sql("orders", "DROP FUNCTION no_room CASCADE")

    assert (refused.status_code, report["ready"]) == (503, False)
    assert "The disk of the orders database is full." in report["problems"]


class Visitor:
    """Sends each request to the other web process, from an address that the proxy vouches for."""

    def __init__(self, shop, address, units=1):
        self.http, self.ports = requests.Session(), itertools.cycle(shop.ports.values())
        self.http.trust_env, self.http.headers["X-Forwarded-For"] = False, address
        self.send("/products/BOOK/")
        self.send("/cart/add/", sku="BOOK", quantity=units)

    def send(self, path, **form):
        url = f"http://127.0.0.1:{next(self.ports)}{path}"
        if not form:
            return self.http.get(url)
        return self.http.post(url, form | {"csrfmiddlewaretoken": self.http.cookies["csrftoken"]})

    def review(self, **typed):
        return self.send("/checkout/", **DETAILS | typed, update="")

    def check_out(self):
        hidden = re.findall(r'name="(key|total|contents)" value="(.*?)"', self.review().text)
        return self.send("/checkout/", **DETAILS | dict(hidden))


def test_limits_hold_across_web_processes(shop):
    guesser, most = Visitor(shop, "192.0.2.1"), limits.WRONG_CODES.visitor
    guesses = [guesser.review(coupon=f"GUESS{n}").status_code for n in range(most + 2)]
    assert guesses == [200] * most + [429] * 2

    holders = [Visitor(shop, "192.0.2.1", units).check_out().status_code for units in (50, 1)]
    assert holders == [200, 429]

    tester = Visitor(shop, "192.0.2.2")
    for _ in range(limits.DECLINES.visitor):
        id = re.search(r"[0-9a-f-]{36}", tester.check_out().history[0].headers["Location"])[0]
        paying = eventually(lambda id=id: shop.get(f"/api/orders/{id}/").json()["action_url"])
        tester.send(urlsplit(paying).path, choice="decline")
        shop.settled(id)
    assert tester.check_out().status_code == 429
    assert shop.sql("default", "SELECT 1 FROM shop_alert WHERE kind = 'card_testing'")


def test_two_web_processes_two_workers_and_an_audit_fit_a_default_server(shop, settings, tmp_path):
    urls = {"own_url": "", "shared_url": shop.postgres.url()}
    configs = [database(a, **urls, data_dir=tmp_path, pool_size=None) for a in settings.DATABASES]
    ceiling = 4 * sum(config["OPTIONS"]["pool"]["max_size"] for config in configs)
    beats, audit, reserved = 2, len(configs) + 1, 3
    assert ceiling + beats + audit + reserved < 100

    def use(number):
        url = f"http://127.0.0.1:{list(shop.ports.values())[number % 2]}"
        replies = [
            shop.http.post(f"{url}/api/orders/", json=order({"BOOK": 1})),
            *(shop.http.get(f"{url}/api/{each}/") for each in ("coupons", "stock", "shipments")),
        ]
        return {reply.status_code for reply in replies}

    shop.launch("worker-2")
    eventually(lambda: "[queues]" in shop.log("worker-2"))
    with ThreadPoolExecutor(32) as callers:
        statuses = callers.map(use, range(96))
        assert shop.command("audit").returncode == 0
        assert set().union(*statuses) == {200, 201}
    shop.kill("worker-2")
    assert "too many clients" not in (shop.postgres.directory / "log").read_text()


def test_a_webhook_that_trickles_is_cut_off_and_sigterm_ends_the_worker(shop):
    eventually(lambda: not shop.waiting("events") and not shop.waiting("deliveries"))
    with Trickler(b"HTTP/1.1 200 OK\r\nX-Slow: ") as receiver:
        shop.request("POST", "/api/webhooks/", {"url": receiver.url}).raise_for_status()
        shop.place(order({"BOOK": 1}))
        eventually(lambda: receiver.callers)

        assert shop.terminate("worker") == 0

    shop.launch("worker")
    errors = "SELECT DISTINCT error FROM shop_delivery WHERE status = 'pending' AND attempts > 0"
    assert shop.sql("default", errors) == [("The endpoint did not answer in time.",)]


def test_work_goes_on_after_every_connection_has_gone_silent(shop):
    """Last of all, since it leaves silent connections in the pools."""
    assert sweep_settles_an_order(shop)
    for proxy in shop.proxies:
        proxy.silence()

    def placed():
        reply = shop.request("POST", "/api/orders/", order({"BOOK": 1}), Idempotency_Key="silent")
        assert reply.status_code in (200, 201, 503)
        return reply.json().get("id")

    assert shop.settled(eventually(placed))["status"] == "confirmed"
    assert "went silent" in shop.log("web") + shop.log("worker")
    wait_until_well(shop)
