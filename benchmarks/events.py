"""Events on PostgreSQL and Redis, in real processes: python -m benchmarks.events [--size N]

Measures how soon a webhook arrives on a quiet shop, what waits under steady load, and the worker's
memory while a backlog drains. It reads memory from /proc, so it needs Linux.
"""

import argparse
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path
from typing import Any

import psycopg
from standardwebhooks import Webhook

from tests.support.live import PUBLISHERS, LiveShop
from tests.support.receivers import Receiver
from tests.support.servers import Postgres, Redis, eventually

ORDER = {
    "email": "buyer@example.com",
    "items": [{"sku": "CABLE", "quantity": 1}],
    "address": {
        "name": "A Buyer",
        "line1": "1 Main St",
        "city": "Austin",
        "region": "TX",
        "postal_code": "78701",
        "country": "US",
    },
    "payment_method": "pm_ok",
}
# Nine in ten go to the inbox of orders, and the tenth to the webhook.
BACKLOG = """
    INSERT INTO payments_outboxevent (id, type, order_id, data, occurred_at, traceparent, relayed)
    SELECT (lpad(to_hex((extract(epoch FROM now()) * 1000)::bigint), 12, '0')
            || '70008000' || lpad(to_hex(n), 12, '0'))::uuid,
           CASE WHEN n %% 10 = 0 THEN 'payment.charged' ELSE 'payment.updated' END,
           gen_random_uuid(), '{}', now(), '', false
    FROM generate_series(1, %s) n
"""


class Bench:
    def __init__(self, postgres: Postgres, shop: LiveShop) -> None:
        self.shop = shop
        names = {"default": "shop"} | {context: f"shop_{context}" for context in PUBLISHERS}
        self.databases = {
            alias: psycopg.connect(postgres.url(name), autocommit=True)
            for alias, name in names.items()
        }

    def sql(self, alias: str, statement: str, *parameters: object) -> list[Any]:
        return self.databases[alias].execute(statement, parameters or None).fetchall()

    def count(self, alias: str, rows: str) -> int:
        return self.sql(alias, f"SELECT count(*) FROM {rows}")[0][0]

    def waiting(self) -> tuple[int, ...]:
        """Events in the outboxes, and deliveries not yet made."""
        return tuple(self.shop.waiting(kind, sql=self.sql) for kind in ("events", "deliveries"))

    def worker_megabytes(self) -> float:
        status = Path(f"/proc/{self.shop.processes['worker'].pid}/status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0]) / 1024

    def buy(self) -> None:
        self.shop.request("POST", "/api/orders/", ORDER).raise_for_status()

    def add_endpoint(self, receiver: Receiver, *types: str) -> dict[str, str]:
        reply = self.shop.request("POST", "/api/webhooks/", {"url": receiver.url, "types": types})
        reply.raise_for_status()
        return reply.json()

    def latency(self, receiver: Receiver, secret: str, orders: int) -> None:
        """From an event's time, which is just before its commit, to the receiver's first sight."""
        for number in range(orders + 1):
            if number == 1:
                receiver.posts.clear()  # the first order opened the connections
            self.buy()
            time.sleep(0.6)
            eventually(lambda: self.waiting() == (0, 0))
        events = [Webhook(secret).verify(post.body, post.headers) for post in receiver.posts]
        delays = [
            1000 * (post.arrived - datetime.fromisoformat(event["time"]).timestamp())
            for event, post in zip(events, receiver.posts, strict=True)
        ]
        print(f"A quiet shop: {len(delays)} webhooks, all verified")
        print(f"  median {statistics.median(delays):.0f} ms, slowest {max(delays):.0f} ms\n")

    def steady_load(self, rate: int, seconds: int) -> None:
        print(f"{rate} orders a second, with e-mail and an endpoint that takes every type")
        print(f"{'seconds':>9}{'orders':>9}{'outbox':>9}{'pending':>9}")
        started, before = time.monotonic(), self.count("orders", "orders_order")
        with ThreadPoolExecutor(8) as buyers:
            sent = []
            for number in range(1, rate * seconds + 1):
                time.sleep(max(started + number / rate - time.monotonic(), 0))
                sent.append(buyers.submit(self.buy))
                if number % (2 * rate) == 0:
                    placed = self.count("orders", "orders_order") - before
                    print_row(time.monotonic() - started, placed, *self.waiting())
        for order in sent:
            order.result()
        eventually(lambda: self.shop.is_quiet(sql=self.sql))
        print(f"  all delivered after {time.monotonic() - started:.1f} s\n")

    def backlog(self, size: int) -> None:
        print(f"A backlog of {size:,} events")
        print(f"{'seconds':>9}{'outbox':>9}{'pending':>9}{'MB':>9}")
        before = self.count("default", "shop_delivery WHERE status = 'delivered'")
        self.databases["payments"].execute(BACKLOG, [size])
        started = time.monotonic()
        for _ in range(300):
            waiting = self.waiting()
            print_row(time.monotonic() - started, *waiting, self.worker_megabytes())
            if waiting == (0, 0):
                break
            time.sleep(2)
        delivered = self.count("default", "shop_delivery WHERE status = 'delivered'") - before
        print(f"  {delivered:,} delivered")


def print_row(*figures: float) -> None:
    print("".join(f"{figure:9.0f}" for figure in figures), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="events in the backlog")
    parser.add_argument("--rate", type=int, default=50, help="orders a second of steady load")
    parser.add_argument("--seconds", type=int, default=16, help="how long that load lasts")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as directory,
        Postgres() as postgres,
        Redis() as redis,
        Receiver(keep=1000) as receiver,
        LiveShop(
            directory,
            SHOP_DATABASE_URL=postgres.url(),
            SHOP_REDIS_URL=redis.url,
            SHOP_WEBHOOKS_ALLOW_PRIVATE="true",
        ) as shop,
    ):
        bench = Bench(postgres, shop.start())
        shop.add_product("CABLE", price="2.50", stock=1_000_000)
        endpoint = bench.add_endpoint(receiver)
        bench.latency(receiver, endpoint["secret"], orders=15)
        bench.steady_load(options.rate, options.seconds)
        shop.request("DELETE", f"/api/webhooks/{endpoint['id']}/").raise_for_status()
        bench.add_endpoint(receiver, "payment.charged")
        bench.backlog(options.size)


if __name__ == "__main__":
    main()
