"""Orders are accepted without Redis, and settle when it returns, with nothing restarted."""

import signal
from contextlib import contextmanager

import pytest
import redis

from tests.chaos.clients import order
from tests.support.servers import eventually

pytestmark = pytest.mark.services


@contextmanager
def stopped(shop):
    shop.redis.stop()
    yield
    shop.redis.start()


@contextmanager
def silent(shop):
    shop.redis.process.send_signal(signal.SIGSTOP)
    yield
    shop.redis.process.send_signal(signal.SIGCONT)


@contextmanager
def emptied(shop):
    """The worker is held, so that the messages are there to be lost."""
    shop.signal("worker", signal.SIGSTOP)
    yield
    with redis.Redis.from_url(shop.redis.url) as client:
        eventually(lambda: client.llen("celery"))
        client.flushall()
    shop.signal("worker", signal.SIGCONT)


@pytest.mark.parametrize("outage", [stopped, silent, emptied])
def test_the_reply_comes_during_the_outage_and_the_order_settles_after(production, outage):
    production.add_product("BOOK", price="19.99", stock=100)

    with outage(production):
        replies = [production.request("POST", "/api/orders/", order({"BOOK": 1})) for _ in range(5)]
        assert [reply.status_code for reply in replies] == [201] * 5
        assert production.get("/health/ready/").json()["ready"]
        assert production.get(replies[-1].headers["Location"]).json()["status"] == "pending"

    assert {production.settled(reply.json()["id"])["status"] for reply in replies} == {"confirmed"}
    assert [process.poll() for process in production.processes.values()] == [None] * 3
