"""An embedded shop whose files cannot grow."""

import resource
from pathlib import Path

import pytest

from tests.chaos.clients import order
from tests.support.live import LiveShop
from tests.support.servers import eventually

pytestmark = [
    pytest.mark.embedded,
    pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="it needs Linux"),
]


def limit_files(shop, size):
    supervisor = shop.processes["web"].pid
    for child in Path(f"/proc/{supervisor}/task/{supervisor}/children").read_text().split():
        resource.prlimit(int(child), resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def test_readiness_fails_while_the_disk_is_full_and_then_recovers(tmp_path):
    with LiveShop(tmp_path).start() as shop:
        shop.add_product("BOOK", price="19.99", stock=100)
        limit_files(shop, 0)

        reply = shop.get("/health/ready/")
        assert (reply.status_code, reply.json()["disk"]) == (503, "full")
        assert reply.json()["databases"]["orders"] == "full"
        assert [each for each in reply.json()["problems"] if "full" in each] == [
            "The data folder takes no writes. Its disk may be full."
        ]
        assert shop.request("POST", "/api/orders/", order({"BOOK": 1})).status_code == 503

        limit_files(shop, resource.RLIM_INFINITY)
        assert shop.settled(shop.place(order({"BOOK": 1})))["status"] == "confirmed"
        eventually(lambda: shop.get("/health/ready/").ok)
