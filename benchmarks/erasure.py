"""Erasing one buyer from a long history, on PostgreSQL: python -m benchmarks.erasure [--size N]

Prints each step's time and the large tables that it read from end to end.
"""

import argparse
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.db import connections
from django.test.utils import CaptureQueriesContext

from benchmarks.console import multiply
from benchmarks.in_process import django_on_postgres

EMAIL = "leaving@example.com"
SERIES = "SELECT n, md5(n::text)::uuid AS uid FROM generate_series(1, {size}) n"
BY_ORDER = {"order_id": "uid"}
EVENTS = {"id": "uid", "order_id": "uid"}
HISTORY = {
    "orders_order": {
        "number": "-n",
        "id": "uid",
        "email": "'buyer' || n || '@example.com'",
        "customer": "'C' || n",
    },
    "orders_journalentry": {"id": "-n", "saga_id": "uid"},
    "orders_outboxevent": EVENTS | {"position": "-n"},
    "payments_payment": BY_ORDER,
    "payments_outboxevent": EVENTS,
    "shipping_shipment": BY_ORDER,
    "shipping_outboxevent": EVENTS,
    "inventory_movement": {"id": "-n", "order_id": "uid"},
    "sandbox_sandboxpayment": {"reference": "'ref_' || n", "order_id": "uid"},
    "shop_delivery": {"id": "-n", "event_id": "uid", "order_id": "uid"},
}


@contextmanager
def measured(name: str) -> Iterator[None]:
    with ExitStack() as stack:
        seen = {a: stack.enter_context(CaptureQueriesContext(connections[a])) for a in connections}
        began = time.perf_counter()
        yield
        seconds = time.perf_counter() - began
    scanned = []
    for alias, queries in seen.items():
        for sql in [q["sql"] for q in queries if q["sql"].startswith("SELECT")]:
            with connections[alias].cursor() as cursor:
                cursor.execute(f"EXPLAIN {sql}")
                plan = " ".join(line for (line,) in cursor.fetchall())
            scanned += [t for t in re.findall(r"Seq Scan on (\w+)", plan) if t in HISTORY]
    print(f"{name:22}{1000 * seconds:8.0f} ms  {' '.join(scanned)}")


def run(size: int) -> None:
    from django.core.management import call_command

    from orders.erasing import STEPS
    from orders.erasure import starting
    from shipping import contract as shipping
    from tests.support.world import World

    call_command("migrate", verbosity=0)
    with World() as world:
        world.load_products()
        world.buy({"MOUSE": 1})
        series = SERIES.format(size=size)
        for table, values in HISTORY.items():
            alias = table.partition("_")[0].replace("shop", "default")
            multiply(alias, table, series, values)
            connections[alias].cursor().execute("DROP TABLE one")
        for _ in range(3):
            order = world.buy({"CABLE": 1}, email=EMAIL, customer="leaving")
            shipping.dispatch(order.id, tracking_number="T1", actor="benchmark")
        world.run()
        with measured("request"):
            erasure = starting.erase(EMAIL, actor="benchmark")
        for step in STEPS:
            assert step.do
            with measured(step.name):
                step.do([erasure])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=500_000)
    size = parser.parse_args().size
    with django_on_postgres(fsync="off"):
        run(size)


if __name__ == "__main__":
    main()
