"""After the storm: one long lock, and then the processes that lived through it all work alone."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from tests.chaos.clients import Buyer, order
from tests.chaos.faults import locked
from tests.support.servers import eventually

STRANDED_ORDERS, ORDERS_BESIDE_A_LOCK = 20, 24


def outlast_the_deadline(shop, clients):
    """Hold one product's lock until its orders give up, among orders for others. The buyers.

    The deadline is minutes long, so whichever order starts to fail is made to have failed for long.
    """
    buyers = [
        Buyer(f"beside-{n}", order({"PEN" if n % 4 else "HELD": 1}), touched=not n % 4)
        for n in range(ORDERS_BESIDE_A_LOCK)
    ]
    hurry = (
        "UPDATE orders_order SET failing_since = failing_since - interval '1 hour' "
        "WHERE id IN (SELECT id FROM orders_order WHERE failing_since IS NOT NULL "
        "FOR UPDATE SKIP LOCKED)"
    )
    running = "SELECT 1 FROM orders_order WHERE phase = 'running'"
    with locked(shop, "HELD's stock"), ThreadPoolExecutor(len(buyers)) as callers:
        list(callers.map(clients.buy, buyers))
        eventually(
            lambda: not (shop.sql("orders", hurry) or shop.sql("orders", running)),
            what="orders to settle beside a lock",
        )
    return buyers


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
    if problems := shop.get("/health/ready/").json()["problems"]:
        yield f"The shop is not healthy: {problems}"
