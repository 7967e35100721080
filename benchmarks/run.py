"""One contender on fresh databases: its processes, its products, and a stopwatch."""

import argparse
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import psycopg

from benchmarks import load
from benchmarks.peers.servers import SERVERS, Restate
from tests.support.live import CELERY, SHOP, LiveShop
from tests.support.servers import Postgres, Redis, eventually

PRODUCTS = [f"P{number:04}" for number in range(1000)]
PEERS = {
    "Celery chain": "celery_chain",
    "DBOS": "dbos_transact",
    "Restate": "restate_service",
    "Temporal": "temporal",
    "No engine": "inline",
}


@dataclass(frozen=True)
class Layout:
    web: int
    workers: int
    threads: int = 0  # in each process that runs a peer's steps
    clients: int = 32


def add_python_option(parser: argparse.ArgumentParser) -> None:
    """The dev and bench extras add to a process's memory, since libraries import what they find."""

    def use(python: str) -> None:
        SHOP[0] = CELERY[0] = os.path.abspath(python)

    parser.add_argument("--python", type=use, help="run the shop in this install, with no extras")


def mixed_order() -> dict[str, object]:
    return load.order(random.sample(PRODUCTS, random.randint(1, 5)), declined=0.1)


class BenchmarkRun:
    def __init__(self, shop: LiveShop, postgres: Postgres | None, layout: Layout) -> None:
        self.shop, self.postgres, self.layout = shop, postgres, layout
        self.lingering = 0  # buyers who have been left at the gateway
        self._connections: dict[str, psycopg.Connection[Any]] = {}

    def sql(self, alias: str, statement: str, *params: Any) -> list[Any]:
        if self.postgres is None:
            return self.shop.sql(alias, statement, *params)
        if alias not in self._connections:
            suffix = "" if alias == "default" else f"_{alias}"
            url = self.shop.environment["SHOP_DATABASE_URL"] + suffix
            self._connections[alias] = psycopg.connect(url, autocommit=True, prepare_threshold=None)
        cursor = self._connections[alias].execute(statement, params or None)
        return cursor.fetchall() if cursor.description else []

    def close(self) -> None:
        for connection in self._connections.values():
            connection.close()

    def send(self, make: Callable[[], Any], count: int, **options: Any) -> list[load.Sent]:
        options = {"clients": self.layout.clients} | options
        return load.send(self.shop.port, self.shop.key, make, count, **options)

    def drain(self) -> float:
        """Wait until every order has settled and every event and e-mail is delivered."""
        eventually(self._is_quiet, seconds=900, what="the shop to drain")
        return time.time()

    def _is_quiet(self) -> bool:
        """It looks twice, since each kind of work makes the others."""
        left = {"sagas": self.lingering, "events": 0, "deliveries": 0}
        return all(
            self.shop.waiting(kind, sql=self.sql, at_most=most + 1) <= most
            for kind, most in [*left.items()] * 2
        )

    def rate(self, make: Callable[[], Any], count: int) -> float:
        """Orders a second, from the first POST until all is drained."""
        began = min(each.at for each in self.send(make, count))
        return count / (self.drain() - began)

    def lone_order_ms(self) -> float:
        sent = self.send(lambda: load.order(PRODUCTS[:2]), 19, clients=1, per_second=2.5, wait=True)
        assert all(b'"status":"confirmed"' in each.reply for each in sent)
        return 1000 * statistics.median(each.seconds for each in sent)

    def memory(self) -> str:
        usage = self.usage()
        return ", ".join(
            f"{role} {max(mb for _, mb in usage[role]):.0f}"
            for role in sorted(usage)
            if role != "postgres"
        )

    def idle_percent(self) -> str:
        time.sleep(5)
        before = self.cpu()
        time.sleep(20)
        return ", ".join(f"{role} {5 * cpu:.1f}" for role, cpu in (self.cpu() - before).items())

    def audit(self) -> None:
        self.shop.command("audit")
        expired = "SELECT count(*) FROM orders_journalentry WHERE outcome = 'expired'"
        assert not (lost := self.sql("orders", expired)[0][0]), f"{lost} leases were lost"

    def start_workers(self) -> None:
        peer = self.shop.environment.get("PEER")
        threads = ["--concurrency", str(self.layout.threads)] if peer == "celery_chain" else []
        for number in range(self.layout.workers if peer in (None, "celery_chain") else 1):
            self.shop.spawn(f"worker{number}", [*CELERY, "worker", *threads])
        for number in range(self.layout.workers if peer in ("temporal", "restate_service") else 0):
            self.shop.spawn(f"peer{number}", [sys.executable, "-m", f"benchmarks.peers.{peer}"])
        self.shop.spawn("beat", [*CELERY, "beat"])

    def stop_workers(self) -> None:
        for name in [name for name in self.shop.processes if name != "web"]:
            self.shop.terminate(name)

    def usage(self) -> dict[str, list[tuple[float, float]]]:
        """(CPU seconds, resident MB) of each process, by role. Linux only."""
        roles = {
            process.pid: name.rstrip("0123456789") for name, process in self.shop.processes.items()
        }
        if self.postgres:
            roles[self.postgres.process.pid] = "postgres"
        found: dict[str, list[tuple[float, float]]] = {role: [] for role in roles.values()}
        for path in Path("/proc").glob("[0-9]*/stat"):
            try:
                fields = path.read_text().rpartition(")")[2].split()
            except OSError:  # it has just ended
                continue
            if role := roles.get(int(path.parent.name)) or roles.get(int(fields[1])):
                seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
                found[role].append((seconds, int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 2**20))
        return found

    def cpu(self) -> Counter[str]:
        seconds = {role: sum(cpu for cpu, _ in each) for role, each in self.usage().items()}
        return Counter(seconds | {"load": time.process_time()})


class Servers:
    """PostgreSQL with its default durability, and migrated databases to copy for each run."""

    def __enter__(self) -> Servers:
        with ExitStack() as stack:
            self.directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            self.postgres = stack.enter_context(Postgres(shared_buffers="1GB", max_wal_size="4GB"))
            template = LiveShop(self.directory, SHOP_DATABASE_URL=self.postgres.url("template"))
            self.key = prepare(template)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    @contextmanager
    def run(
        self, contender: str, layout: Layout, *, on: str = "", **environment: str
    ) -> Iterator[BenchmarkRun]:
        """On fresh databases, or `on` some that `databases` made."""
        with ExitStack() as stack:
            environment |= {
                "SHOP_DATABASE_URL": on or stack.enter_context(self.databases()),
                "SHOP_REDIS_URL": stack.enter_context(Redis()).url,
            }
            if contender in PEERS:
                environment |= {
                    "DJANGO_SETTINGS_MODULE": "benchmarks.peers.settings",
                    "PEER": PEERS[contender],
                    "PEER_THREADS": str(layout.threads),
                    "SHOP_DATABASE_POOL_SIZE": "8",
                }
            if server := contender in SERVERS and stack.enter_context(SERVERS[contender]()):
                environment |= server.environment()
            directory = tempfile.mkdtemp(dir=self.directory)
            stack.callback(shutil.rmtree, directory)
            shop = stack.enter_context(LiveShop(directory, **environment))
            shop.use_key(self.key)
            run = BenchmarkRun(shop, self.postgres, layout)
            stack.callback(run.close)
            shop.spawn("web", [*SHOP, "serve", f"--port={shop.port}", f"--workers={layout.web}"])
            run.start_workers()
            shop.wait_until_working()
            if isinstance(server, Restate):
                server.register()
            try:
                yield run
            except Exception:
                print(*(shop.log(name)[-3000:] for name in shop.processes), file=sys.stderr)
                raise

    @contextmanager
    def databases(self) -> Iterator[str]:
        name = f"run_{uuid4().hex[:8]}"
        with psycopg.connect(self.postgres.url("postgres"), autocommit=True) as server:

            def named(prefix: str) -> list[str]:
                query = "SELECT datname FROM pg_database WHERE datname ~ %s"
                return [found for (found,) in server.execute(query, [f"^{prefix}(_|$)"])]

            for source in named("template"):
                server.execute(
                    f"CREATE DATABASE {source.replace('template', name)} TEMPLATE {source}"
                )
            yield self.postgres.url(name)
            for database in named(name):
                server.execute(f"DROP DATABASE {database} WITH (FORCE)")


LOAD_PRODUCTS = f"""
import random
from catalog import contract as catalog
from inventory import contract as inventory
skus = {PRODUCTS!r}
catalog.add_products(catalog.Listing(sku, sku, random.randint(100, 20000)) for sku in skus)
inventory.set_on_hand(dict.fromkeys(skus, 10**7), actor="benchmark")
"""


def prepare(shop: LiveShop) -> str:
    """Migrate and stock a shop, and return an API key."""
    shop.command("migrate")
    shop.command("shell", "--command", LOAD_PRODUCTS)
    return shop.command("create_api_key", "benchmark", "--scope", "manage").stdout.strip()
