"""A reader who follows the feed's cursor gets every event once."""

import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
from django.db import connections, transaction

from orders import feed
from orders.models import Feed, OutboxEvent
from shop.db import bulk
from shop.tasks import prune_events
from tests.support.live import LiveShop
from tests.support.servers import PgBouncer, eventually, require
from tests.support.world import body


def page(api, after=None, **query):
    reply = api.get("/api/events/", query | ({"after": after} if after else {}))
    assert reply.status_code == 200, reply.data
    return reply.json()


def buy(world):
    order = world.place({"CABLE": 1})
    world.clock.shift(1)
    world.run()
    world.clock.shift(1)
    return str(order.id)


def prune_after(world, days):
    world.clock.shift(timedelta(days=days))
    prune_events()
    feed.prune()


def test_a_reader_gets_each_orders_events_in_order_and_then_nothing(world, api_client):
    api, events = api_client("read"), []
    cursor = page(api)["cursor"]
    orders = [buy(world) for _ in range(3)]

    while (latest := page(api, cursor, limit=4))["results"]:
        events, cursor = events + latest["results"], latest["cursor"]

    assert latest["cursor"] == cursor
    assert [(event["subject"], event["type"]) for event in events] == [
        (id, type) for id in orders for type in ("order.created", "order.confirmed")
    ]
    assert page(api)["results"] == events
    assert (events[0]["specversion"], events[1]["data"]["status"]) == ("1.0", "confirmed")


@pytest.mark.parametrize("read_meanwhile", [True, False])
def test_a_cursor_expires_only_when_it_has_missed_something(world, api, read_meanwhile):
    buy(world)
    cursor = page(api)["cursor"]
    prune_after(world, days=31)
    missed = buy(world)
    prune_after(world, days=29)
    if read_meanwhile:
        assert [event["subject"] for event in page(api, cursor)["results"]] == [missed] * 2
    kept = buy(world)

    prune_after(world, days=2)

    reply = api.get("/api/events/", {"after": cursor})
    assert (reply.status_code, reply.data["code"]) == (410, "cursor_expired")
    assert [event["subject"] for event in page(api)["results"]] == [kept] * 2
    assert OutboxEvent.objects.count() == 2


def test_a_cursor_from_before_a_restore_is_refused(world, api):
    buy(world)
    cursor = page(api)["cursor"]
    OutboxEvent.objects.all().delete()
    Feed.objects.all().delete()
    assert api.get("/api/events/", {"after": cursor}).status_code == 410

    buy(world), buy(world), page(api)
    assert api.get("/api/events/", {"after": cursor}).status_code == 410


@pytest.mark.parametrize("query", ["after=", "after=-1", "after=x", f"after={'9' * 30}", "limit=0"])
def test_what_is_no_cursor_or_limit_is_named(api, query):
    reply = api.get(f"/api/events/?{query}")

    assert (reply.status_code, reply.data["errors"][0]["field"]) == (400, query.partition("=")[0])


# Readers that take a cursor and return ids and the next cursor.


def by_position(cursor):
    latest = feed.read(cursor or "", limit=7)
    return [event.id for event in latest.events], latest.cursor


def by_id(cursor):
    events = OutboxEvent.objects.filter(**{"id__gt": cursor} if cursor else {}).order_by("id")
    ids = list(events.values_list("id", flat=True)[:7])
    return ids, ids[-1] if ids else cursor


class Follower:
    def __init__(self, read):
        self.read, self.cursor, self.seen = read, None, []

    def catch_up(self):
        ids = [None]
        while ids:
            ids, self.cursor = self.read(self.cursor)
            self.seen += ids
        return self.seen


def in_a_thread(threads, work):
    def run():
        try:
            return work()
        finally:
            connections.close_all()

    return threads.submit(run)


@contextmanager
def left_open(work):
    """Another worker's transaction, which has done its work and commits as the block ends."""
    done, finish = threading.Event(), threading.Event()

    def hold():
        with transaction.atomic(using="orders"):
            work()
            done.set()
            assert finish.wait(60)

    with ThreadPoolExecutor(1) as threads:
        holder = in_a_thread(threads, hold)
        try:
            assert done.wait(60)
            yield
        finally:
            finish.set()
        holder.result()


def stored(order_id=None):
    event = OutboxEvent.about(order_id or uuid4(), "order.created")
    bulk.insert([event])
    return event.id


@pytest.mark.services
@pytest.mark.parametrize(("read", "misses"), [(by_position, False), (by_id, True)])
def test_events_that_commit_out_of_order_are_missed_only_by_an_id_cursor(
    empty_databases, read, misses
):
    followers, published, finished = [Follower(read) for _ in range(3)], [], threading.Event()

    def work(seed):
        luck = random.Random(seed)
        for _ in range(25):
            with transaction.atomic(using="orders"), connections["orders"].cursor() as cursor:
                published.append(stored())
                cursor.execute("SELECT pg_sleep(%s)", [luck.random() / 100])

    def follow(follower):
        while not finished.wait(0.002):
            follower.catch_up()
        return list(follower.catch_up())

    with ThreadPoolExecutor(7) as threads, left_open(lambda: published.append(stored())):
        readers = [in_a_thread(threads, lambda each=each: follow(each)) for each in followers]
        try:
            for worker in [in_a_thread(threads, lambda n=n: work(n)) for n in range(4)]:
                worker.result()
        finally:
            finished.set()
        meanwhile = [reader.result() for reader in readers]

    for follower, early in zip(followers, meanwhile, strict=True):
        assert (sorted(follower.catch_up()) != sorted(published)) == misses
        if not misses:  # the open transaction held nothing back, and all agree on one order
            assert (len(early), follower.seen) == (100, followers[0].seen)


@pytest.mark.services
def test_a_relay_that_hangs_holds_back_only_the_orders_that_it_has(empty_databases):
    order_id, follower = uuid4(), Follower(by_position)
    first, other, second = stored(order_id), stored(), stored(order_id)

    with left_open(lambda: bulk.fetch(OutboxEvent, [first], lock=True)):
        assert follower.catch_up() == [other]

    assert follower.catch_up() == [other, first, second]


@pytest.mark.services
def test_behind_a_pooler_racing_retries_leave_no_gap_in_the_numbers_or_the_feed(tmp_path):
    require("pgbouncer")
    url = urlsplit(f"{os.environ['TEST_POSTGRES_URL']}_{uuid4().hex[:8]}")
    with LiveShop(tmp_path, SHOP_DATABASE_URL=url.geturl()) as shop, PgBouncer(url.port) as pooler:
        shop.command("migrate")
        shop.environment["SHOP_DATABASE_URL"] = url.geturl().replace(
            f":{url.port}/", f":{pooler.port}/"
        )
        shop.start("web-2").add_product("CABLE", price="1", stock=100)

        def place(attempt):
            port, key = [*shop.ports.values()][attempt % 2], str(attempt // 4)
            reply = shop.http.post(
                f"http://127.0.0.1:{port}/api/orders/",
                json=body({"CABLE": 1}),
                headers={"Idempotency-Key": key},
            )
            return reply.json()["number"]

        def over_http(cursor):
            latest = shop.get(f"/api/events/?limit=7&after={cursor or 0}").json()
            return [(e["data"]["number"], e["type"]) for e in latest["results"]], latest["cursor"]

        follower = Follower(over_http)
        with ThreadPoolExecutor(8) as threads:
            numbers = threads.map(place, range(120))
            eventually(lambda: len(follower.catch_up()) >= 60, what="every order's two events")

    assert set(numbers) == set(range(1, 31))
    assert sorted(follower.seen, key=lambda event: event[0]) == [
        (number, type) for number in range(1, 31) for type in ("order.created", "order.confirmed")
    ]
