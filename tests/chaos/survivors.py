"""After the faults: the processes that lived through them all must do the shop's work alone."""

import signal
import time
from contextlib import contextmanager

from tests.chaos.clients import Buyer, order
from tests.support.servers import eventually

STRANDED_ORDERS = 20


def strand_orders(shop, clients):
    """Kill the worker that holds some orders in mid-charge. Its buyers, and their seconds of wait.

    Only the survivors are left to settle them: beat must notice, and the worker must finish.
    """
    for name in ("worker-3", "beat-2"):
        shop.kill(name)
    buyers = [Buyer(f"stranded-{n}", order({"PEN": 1}, "pm_hang")) for n in range(STRANDED_ORDERS)]
    with _frozen(shop, "worker"):
        for buyer in buyers:
            clients.buy(buyer)
        ids = [buyer.order_id for buyer in buyers]
        paid = "SELECT 1 FROM sandbox_sandboxpayment WHERE order_id = ANY(%s) AND state = 'paid'"
        eventually(lambda: len(shop.sql("sandbox", paid, ids)) == len(ids), what="hung charges")
        shop.kill("worker-2")
        killed_at = time.monotonic()
    unsettled = "SELECT 1 FROM orders_order WHERE id = ANY(%s) AND settled_at IS NULL"
    assert shop.sql("orders", unsettled, ids), "the worker was killed too late to strand any"
    eventually(lambda: not shop.sql("orders", unsettled, ids), what="the survivors to settle them")
    return buyers, time.monotonic() - killed_at


@contextmanager
def _frozen(shop, name):
    shop.signal(name, signal.SIGSTOP)
    time.sleep(1.5)  # until Redis has given up on its last request for a message
    yield
    shop.signal(name, signal.SIGCONT)


def complaints(shop):
    for name, process in shop.processes.items():
        if process.poll() is not None:
            yield f"{name} ended by itself"
    health = shop.get("/health/ready/").json()
    if {*health["databases"].values(), health["broker"], health["worker"], health["beat"]} != {
        "ok"
    }:
        yield f"The shop is not healthy: {health}"
