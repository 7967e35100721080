"""One run: start a shop, hurt it under load, let it settle, and judge it."""

import random
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass

import psycopg

from tests.chaos import evidence, survivors, verdict
from tests.chaos.clients import COUPON, COUPON_OFF, PRICES, Buyer, Clients, opening_stock
from tests.chaos.faults import PROXIED, SKEWED, VICTIMS, plan
from tests.chaos.receiver import Receiver
from tests.support.live import LiveShop
from tests.support.proxy import Proxy
from tests.support.servers import PgBouncer, Postgres, Redis, eventually

CALLERS = 32  # requests in flight, at most
ROUND_SECONDS = 2.5  # a round has one fault, and its share of the orders
LAG_ROUNDS = 3  # until a buyer's afterthoughts, by when most parcels are ready to leave
SETTLE_SECONDS = 600
CALM_SHARE = 10  # one order in so many comes before the first fault, as fast as it can


@dataclass
class Report:
    evidence: evidence.Evidence
    violations: list
    recovery_seconds: float
    leases_lost_in_the_calm: int
    figures: dict

    def __str__(self):
        return "\n".join(f"{name:<38}{value}" for name, value in self.figures.items())


def run(directory, *, orders, faults, seed, hurried=False, pooled=False):
    """Settings are the defaults. Faults are shorter if it is `hurried`."""
    chance, scale = random.Random(seed), 0.4 if hurried else 1
    faults, buyers = plan(faults, chance, scale), [Buyer.draw(n, chance) for n in range(orders)]
    stock = opening_stock(orders + survivors.STRANDED_ORDERS)
    with _layout(directory, pooled=pooled) as shop, Receiver() as receiver:
        open_for_business(shop.start(*VICTIMS), stock, receiver)
        clients, calm = Clients(shop), len(buyers) // CALM_SHARE
        with ThreadPoolExecutor(CALLERS) as callers:
            list(callers.map(clients.buy, buyers[:calm]))
        eventually(lambda: not shop.waiting("sagas"), seconds=SETTLE_SECONDS)
        lost_in_the_calm, started = _setbacks(shop, "expired"), time.monotonic()
        connections = _storm(shop, clients, buyers[calm:], faults, ROUND_SECONDS * scale)
        stormed = time.monotonic()
        problems = wait_for_quiet(shop, hurried=hurried)
        settled = time.monotonic()
        buyers += survivors.outlast_the_deadline(shop, clients)
        stranded, recovery_seconds = survivors.strand_orders(shop, clients)
        problems += wait_for_quiet(shop, hurried=hurried)
        problems += [*survivors.complaints(shop), *clients.surprises]
        found = evidence.gather(shop, buyers + stranded, stock, receiver.events)
        problems += [*verdict.violations(found), *audit(shop)]
        figures = _figures(shop, found) | {
            "Leases lost before the first fault": lost_in_the_calm,
            "Faults": f"{len(faults)} in {stormed - started:.0f} s",
            "Requests retried": len(clients.retries),
            "Most PostgreSQL connections seen": connections,
            "All settled and delivered": f"{settled - stormed:.1f} s after the last fault",
            "A killed worker's orders settled in": f"{recovery_seconds:.1f} s",
        }
    return Report(found, problems, recovery_seconds, lost_in_the_calm, figures)


@contextmanager
def _layout(directory, *, pooled):
    with (
        Postgres(fsync="off") as postgres,  # processes crash here, and the kernel does not
        # Its default would keep a database away for 15 s after each outage.
        PgBouncer(postgres.port, server_login_retry=1) if pooled else nullcontext(postgres) as door,
        Redis() as redis,
        Proxy(door.port) as to_postgres,
        Proxy(redis.port) as to_redis,
        LiveShop(
            directory,
            SHOP_DATABASE_URL=door.url(),
            SHOP_REDIS_URL=redis.url,
            SHOP_WEBHOOKS_ALLOW_PRIVATE="true",
        ) as shop,
    ):
        shop.postgres, shop.redis = postgres, redis
        shop.proxies = {"the link to postgres": to_postgres, "the link to redis": to_redis}
        for name in PROXIED:
            shop.own_environment[name] |= {
                "SHOP_DATABASE_URL": to_postgres.instead_of(door.url()),
                "SHOP_REDIS_URL": to_redis.instead_of(redis.url),
            }
        for name in SKEWED:
            shop.skew_clock(name, 0)
        yield shop


def open_for_business(shop, stock, receiver):
    for sku, units in stock.items():
        shop.add_product(sku, price=PRICES[sku], stock=units)
    coupon = {"amount_off": COUPON_OFF, "max_uses": stock["RARE"]}
    shop.request("PUT", f"/api/coupons/{COUPON}/", coupon).raise_for_status()
    shop.request("POST", "/api/webhooks/", {"url": receiver.url}).raise_for_status()


def wait_for_quiet(shop, *, hurried=False):
    if hurried:  # a killed delivery worker's lease is half a minute, and no setting shortens it
        # Locked in the order in which workers lock them, or the two could deadlock.
        lock = "FOR UPDATE" if shop.database_url("default") else ""
        pending = f"SELECT id FROM shop_delivery WHERE status = 'pending' ORDER BY id {lock}"
        shop.sql(
            "default", f"UPDATE shop_delivery SET due_at = occurred_at WHERE id IN ({pending})"
        )
    with suppress(TimeoutError):
        eventually(lambda: shop.is_quiet() or _hurry_voids(shop), seconds=SETTLE_SECONDS)
        return []
    return [f"The shop was still busy {SETTLE_SECONDS} s after the last fault."]


def _hurry_voids(shop):
    """A label whose purchase was cut short waits ten minutes, in case it is still on its way."""
    time.sleep(0.5)
    for (id,) in shop.sql("shipping", "SELECT id FROM shipping_label WHERE status = 'voiding'"):
        aged = "UPDATE shipping_label SET last_sent_at = now() - interval '1 hour' WHERE id = %s"
        shop.sql("shipping", aged, id)
        due = "UPDATE orders_labelpurchase SET due_at = now() WHERE id = %s AND due_at > now()"
        shop.sql("orders", f"{due} AND token IS NULL", id)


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


def _setbacks(shop, outcome):
    entries = "SELECT count(*) FROM orders_journalentry WHERE outcome = %s"
    return shop.sql("orders", entries, outcome)[0][0]


def _figures(shop, found):
    outcomes = Counter(reason or status for _, status, reason in found.orders.values())
    return {
        "Orders": len(found.orders),
        **{f"  {outcome}": count for outcome, count in outcomes.most_common()},
        "Parcels dispatched": list(found.shipments.values()).count("dispatched"),
        "Returns": _by_status(found.returns),
        "Labels": _by_status(found.labels),
        "Buyers erased": len(found.erased),
        "Charges, and refunds": f"{len(found.charges)}, {len(found.refunds)}",
        "Events published, and received": f"{len(found.published)}, {len(found.received)}",
        "Steps that failed and were retried": _setbacks(shop, "failed"),
        "Leases lost": _setbacks(shop, "expired"),
    }


def _by_status(by_order):
    counts = Counter(status for each in by_order.values() for status, *_ in each)
    return ", ".join(f"{count} {status}" for status, count in counts.most_common())
