"""One run: start a shop, hurt it under load, let it settle, and judge it."""

import random
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import psycopg

from tests.chaos import evidence, survivors, verdict
from tests.chaos.clients import COUPON, COUPON_OFF, PRICES, Buyer, Clients, Receiver, opening_stock
from tests.chaos.faults import VICTIMS, plan
from tests.support.live import LiveShop
from tests.support.servers import Postgres, Redis, eventually

CALLERS = 32  # requests in flight, at most
ROUND_SECONDS = 2.5  # a round has one fault, and its share of the orders
LAG_ROUNDS = 3  # until a buyer's afterthoughts, by when most parcels are ready to leave
SETTLE_SECONDS = 600


@dataclass
class Report:
    evidence: evidence.Evidence
    violations: list
    recovery_seconds: float
    figures: dict

    def __str__(self):
        return "\n".join(f"{name:<38}{value}" for name, value in self.figures.items())


def run(directory, *, orders, faults, seed, hurried=False):
    """Settings are the defaults, unless it is `hurried`: then faults and leases are shorter."""
    chance, scale = random.Random(seed), 0.4 if hurried else 1
    faults, buyers = plan(faults, chance, scale), [Buyer.draw(n, chance) for n in range(orders)]
    stock = opening_stock(orders + survivors.STRANDED_ORDERS)
    with (
        Postgres(fsync="off") as postgres,  # processes crash here, and the kernel does not
        Redis() as redis,
        Receiver() as receiver,
        LiveShop(
            directory,
            SHOP_DATABASE_URL=postgres.url(),
            SHOP_REDIS_URL=redis.url,
            SHOP_WEBHOOKS_ALLOW_PRIVATE="true",
            SHOP_LEASE_SECONDS="4" if hurried else "",
        ) as shop,
    ):
        shop.postgres, shop.redis = postgres, redis
        open_for_business(shop.start(*VICTIMS), stock, receiver)
        clients, started = Clients(shop), time.monotonic()
        connections = _storm(shop, clients, buyers, faults, ROUND_SECONDS * scale)
        stormed = time.monotonic()
        problems = wait_for_quiet(shop, hurried=hurried)
        settled = time.monotonic()
        stranded, recovery_seconds = survivors.strand_orders(shop, clients)
        problems += wait_for_quiet(shop, hurried=hurried)
        problems += [*survivors.complaints(shop), *clients.surprises]
        found = evidence.gather(shop, buyers + stranded, stock, receiver.events)
        problems += [*verdict.violations(found), *audit(shop)]
        figures = _figures(shop, found) | {
            "Faults": f"{len(faults)} in {stormed - started:.0f} s",
            "Requests retried": len(clients.retries),
            "Most PostgreSQL connections seen": connections,
            "All settled and delivered": f"{settled - stormed:.1f} s after the last fault",
            "A killed worker's orders settled in": f"{recovery_seconds:.1f} s",
        }
    return Report(found, problems, recovery_seconds, figures)


def open_for_business(shop, stock, receiver):
    for sku, units in stock.items():
        shop.add_product(sku, price=PRICES[sku], stock=units)
    coupon = {"amount_off": COUPON_OFF, "max_uses": stock["RARE"]}
    shop.request("PUT", f"/api/coupons/{COUPON}/", coupon).raise_for_status()
    shop.request("POST", "/api/webhooks/", {"url": receiver.url}).raise_for_status()


def wait_for_quiet(shop, *, hurried=False):
    if hurried:  # a killed delivery worker's lease is half a minute, and no setting shortens it
        shop.sql(
            "default", "UPDATE shop_delivery SET due_at = occurred_at WHERE status = 'pending'"
        )
    with suppress(TimeoutError):
        eventually(lambda: evidence.is_quiet(shop) or time.sleep(0.5), seconds=SETTLE_SECONDS)
        return []
    return [f"The shop was still busy {SETTLE_SECONDS} s after the last fault."]


def audit(shop):
    done = shop.command("audit", check=False)
    return [f"shop audit: {done.stdout}{done.stderr}"] if done.returncode else []


def _storm(shop, clients, buyers, faults, round_seconds):
    """Returns the most connections that PostgreSQL had at the end of a round."""
    seats, occupied = threading.Semaphore(CALLERS), defaultdict(threading.Lock)
    futures, earlier, connections, started = [], [], 0, time.monotonic()

    def strike(fault):
        with occupied[fault.occupies]:
            print(f"{time.monotonic() - started:6.1f} s  {fault}\n", end="", flush=True)
            fault.strike(shop, fault.target, fault.seconds)

    def call(action, buyer):
        seats.acquire()
        futures.append(callers.submit(action, buyer))
        futures[-1].add_done_callback(lambda _: seats.release())

    with ThreadPoolExecutor(CALLERS) as callers, ThreadPoolExecutor(4) as strikers:
        for number, fault in enumerate(faults):
            share, begun = buyers[number :: len(faults)], time.monotonic()
            for index, buyer in enumerate(share):
                time.sleep(max(begun + round_seconds * index / len(share) - time.monotonic(), 0))
                call(clients.buy, buyer)
                if earlier and (other := earlier.pop()).told:
                    for afterthought in other.afterthoughts:
                        call(getattr(clients, afterthought), other)
                if index == len(share) // 2:  # so that it finds orders in flight
                    futures.append(strikers.submit(strike, fault))
            if not share:
                futures.append(strikers.submit(strike, fault))
            earlier = buyers[number - LAG_ROUNDS :: len(faults)] if number >= LAG_ROUNDS else []
            connections = max(connections, _connections(shop))
    for future in futures:
        future.result()
    return connections


def _connections(shop):
    with suppress(psycopg.OperationalError):
        others = "backend_type = 'client backend' AND pid <> pg_backend_pid()"
        return shop.sql("default", f"SELECT count(*) FROM pg_stat_activity WHERE {others}")[0][0]
    return 0


def _figures(shop, found):
    outcomes = Counter(reason or status for _, status, reason in found.orders.values())
    setbacks = "SELECT count(*) FROM orders_journalentry WHERE outcome = %s"
    return {
        "Orders": len(found.orders),
        **{f"  {outcome}": count for outcome, count in outcomes.most_common()},
        "Parcels dispatched": list(found.shipments.values()).count("dispatched"),
        "Charges, and refunds": f"{len(found.charges)}, {len(found.refunds)}",
        "Events published, and received": f"{len(found.published)}, {len(found.received)}",
        "Steps that failed and were retried": shop.sql("orders", setbacks, "failed")[0][0],
        "Leases lost": shop.sql("orders", setbacks, "expired")[0][0],
    }
