"""What can go wrong. Each fault strikes its target, lasts a while, and is then put right."""

import signal
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice, repeat

import psycopg
import redis

# These are frozen but never killed, so that they must outlive every outage by themselves.
SURVIVORS = ("web", "worker", "beat")
VICTIMS = ("web-2", "worker-2", "worker-3", "beat-2")
DATABASES = ("inventory", "payments", "shipping", "promotions", "catalog", "orders", "default")
# These reach PostgreSQL and Redis through proxies, and these have clocks that can be set.
PROXIED, SKEWED = ("web-2", "worker-2"), ("web-2", "worker-3", "beat-2")
ROWS = {
    "LAMP's stock": ("inventory", "inventory_stock WHERE sku = 'LAMP'"),
    "HELD's stock": ("inventory", "inventory_stock WHERE sku = 'HELD'"),
    "the coupon": ("promotions", "promotions_coupon"),
    "the newest order": ("orders", "orders_order ORDER BY number DESC LIMIT 1"),
}
STALLED_CLIENTS = 100


def kill(shop, name, seconds):
    assert shop.processes[name].poll() is None, f"{name} ended by itself:\n{shop.log(name)}"
    shop.kill(name)
    time.sleep(seconds)
    shop.launch(name)


def freeze(shop, name, seconds):
    shop.signal(name, signal.SIGSTOP)
    time.sleep(seconds)
    shop.signal(name, signal.SIGCONT)


def empty(shop, name, seconds):
    """Again and again, because a message spends only a moment in Redis."""
    with redis.Redis.from_url(shop.redis.url) as client:
        for _ in range(int(seconds * 100)):
            client.flushall()
            time.sleep(0.01)


def pause(shop, name, seconds):
    """It goes on accepting connections, and answers none."""
    shop.redis.process.send_signal(signal.SIGSTOP)
    time.sleep(seconds)
    shop.redis.process.send_signal(signal.SIGCONT)


def restart(shop, name, seconds, how=None):
    server = getattr(shop, name)
    server.stop(how)
    time.sleep(seconds)
    server.start()


def crash(shop, name, seconds):
    """No checkpoint and no goodbye: PostgreSQL comes back by replaying its log."""
    restart(shop, name, seconds, signal.SIGQUIT)


def take_away(shop, alias, seconds):
    name = shop.database_url(alias).rpartition("/")[2]
    with psycopg.connect(shop.postgres.url("postgres"), autocommit=True) as server:
        server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        server.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name]
        )
        time.sleep(seconds)
        server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


@contextmanager
def locked(shop, row):
    alias, rows = ROWS[row]
    name = shop.database_url(alias).rpartition("/")[2]
    with psycopg.connect(shop.postgres.url(name)) as holder:
        holder.execute(f"SELECT 1 FROM {rows} FOR UPDATE")
        yield


def lock(shop, row, seconds):
    with locked(shop, row):
        time.sleep(seconds)


def silence(shop, link, seconds):
    """Connections that are open stay so, and never forward again."""
    shop.proxies[link].silence()
    time.sleep(seconds)


def set_ahead(shop, name, seconds, by=3600):
    shop.skew_clock(name, by)
    time.sleep(seconds)
    shop.skew_clock(name, 0)


def set_back(shop, name, seconds):
    set_ahead(shop, name, seconds, by=-3600)


def stall_clients_of(shop, name, seconds):
    half = b"POST /api/orders/ HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 99\r\n\r\n{"
    with ExitStack() as clients, suppress(ConnectionError):  # it may still be starting
        for number in range(STALLED_CLIENTS):
            client = socket.create_connection(("127.0.0.1", shop.ports[name]))
            clients.enter_context(client).sendall(half[: 30 if number % 4 == 0 else None])
        time.sleep(seconds)


@dataclass(frozen=True)
class Fault:
    strike: Callable
    target: str
    seconds: float

    def __str__(self):
        return f"{self.strike.__name__.replace('_', ' ')} {self.target} for {self.seconds:.1f} s"

    @property
    def occupies(self):
        """Faults overlap, unless they need the same process."""
        return "postgres" if self.target in (*DATABASES, *ROWS) else self.target


# What strikes, its possible targets, and the least and most seconds that it lasts.
KINDS = [
    (kill, ["web-2"], 0, 2),
    (kill, ["worker-2", "worker-3"], 0, 2),
    (kill, ["beat-2"], 0, 2),
    (freeze, ["web", "web-2"], 1, 6),
    (freeze, ["worker", "worker-2", "worker-3"], 8, 17),  # around a lease, and a session's timeout
    (freeze, ["beat", "beat-2"], 1, 6),
    (empty, ["redis"], 0.5, 2),
    (pause, ["redis"], 1, 4),
    (restart, ["redis"], 0, 3),
    (restart, ["postgres"], 0, 2),
    (crash, ["postgres"], 0, 2),
    (take_away, DATABASES, 2, 5),
    (lock, ["LAMP's stock", "the coupon", "the newest order"], 6, 12),  # past the lock timeout
    (silence, ["the link to postgres"], 1, 3),
    (silence, ["the link to redis"], 1, 3),
    (set_ahead, SKEWED, 4, 12),
    (set_back, SKEWED, 4, 12),
    (stall_clients_of, ["web", "web-2"], 4, 12),
]


def plan(count, random, scale):
    """Dealt like cards, so that every kind comes once before any comes twice."""
    decks = (random.sample(KINDS, len(KINDS)) for _ in repeat(None))
    return [
        Fault(strike, random.choice(targets), scale * random.uniform(least, most))
        for strike, targets, least, most in islice(chain.from_iterable(decks), count)
    ]
