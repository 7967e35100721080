"""With no Redis, one process holds every message. Killing it loses them all, and nothing else."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.chaos import evidence, verdict
from tests.chaos.clients import Buyer, Clients, opening_stock, order
from tests.chaos.receiver import Receiver
from tests.chaos.run import audit, open_for_business, wait_for_quiet
from tests.support.live import LiveShop
from tests.support.servers import eventually


@pytest.mark.embedded
def test_killing_the_embedded_process_under_load_loses_nothing(tmp_path):
    chance = random.Random(1)
    hung = Buyer("hung", order({"PEN": 1}, "pm_hang"))
    buyers, stock = [hung, *(Buyer.draw(n, chance) for n in range(60))], opening_stock(60)
    settings = {"SHOP_LEASE_SECONDS": "2", "SHOP_WEBHOOKS_ALLOW_PRIVATE": "true"}
    with Receiver() as receiver, LiveShop(tmp_path, **settings) as shop:
        open_for_business(shop.start(), stock, receiver)
        clients = Clients(shop)
        with ThreadPoolExecutor(4) as callers:
            calls = callers.map(clients.buy, buyers)
            charged = "SELECT 1 FROM sandbox_sandboxpayment WHERE method = %s AND state = 'paid'"
            eventually(lambda: buyers[20].told and shop.sql("sandbox", charged, "pm_hang"))
            shop.kill("web")
            assert shop.sql("orders", "SELECT 1 FROM orders_order WHERE token IS NOT NULL")
            shop.launch("web")
            list(calls)

        assert wait_for_quiet(shop, hurried=True) == clients.surprises == []
        assert verdict.violations(evidence.gather(shop, buyers, stock, receiver.events)) == []
        assert audit(shop) == []
