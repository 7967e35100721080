"""A whole shop in real processes, started and used as its owner would."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from collections import defaultdict
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
import requests

from tests.support.ports import free_port
from tests.support.servers import eventually

ROOT = Path(__file__).resolve().parents[2]
SHOP = [sys.executable, str(ROOT / "manage.py")]
CELERY = [sys.executable, "-m", "celery", "-A", "shop"]

PUBLISHERS = ("orders", "inventory", "payments", "shipping")
# Where work waits, in the order in which it passes through.
WAITING = {
    "sagas": [
        ("orders", f"orders_{flow} WHERE due_at IS NOT NULL AND awaiting <> 'staff'")
        for flow in ("order", "return", "labelpurchase", "erasure")
    ],
    "events": [(alias, f"{alias}_outboxevent WHERE NOT relayed") for alias in PUBLISHERS],
    "deliveries": [("default", "shop_delivery WHERE status = 'pending'")],
}


@cache
def migrated_folder():
    folder = TemporaryDirectory(prefix="shop-migrated-")
    LiveShop(folder.name).command("migrate")
    return folder


class LiveShop:
    """Embedded, unless `environment` gives SHOP_DATABASE_URL and SHOP_REDIS_URL."""

    def __init__(self, directory, **environment):
        self.directory = Path(directory)
        self.program = SHOP
        self.port = free_port()
        self.ports = {"web": self.port}
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("SHOP_", "DJANGO_", "OTEL_"))
        }
        self.environment = inherited | {
            "PYTHONPATH": str(ROOT),
            "SHOP_DATA_DIR": str(self.directory / "data"),
            "SHOP_PAYMENTS": "sandbox",
            "SHOP_SECRET_KEY": "a key that is only for tests, and is long enough to pass",
            **environment,
        }
        self.processes = {}
        self.own_environment = defaultdict(dict)  # what one process has beside the rest, by name
        self.http = requests.Session()
        self.http.trust_env = False

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for name in list(self.processes):
            self.kill(name)

    def command(self, *args, check=True):
        done = subprocess.run(
            [*self.program, *args],
            env=self.environment,
            cwd=self.directory,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done

    def spawn(self, name, command, **environment):
        """Each in a process group of its own, so that a signal reaches its children too."""
        with (self.directory / f"{name}.log").open("a") as log:
            self.processes[name] = subprocess.Popen(
                command,
                env=self.environment | self.own_environment[name] | environment,
                cwd=self.directory,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def skew_clock(self, name, seconds):
        """From its next start on. After that, a change reaches it while it runs."""
        file = self.directory / f"{name}.skew"
        file.write_text(str(seconds))
        path = os.pathsep.join([str(ROOT / "tests/support/skewed"), self.environment["PYTHONPATH"]])
        self.own_environment[name] |= {"CLOCK_SKEW_FILE": str(file), "PYTHONPATH": path}

    def signal(self, name, number):
        with suppress(ProcessLookupError):
            os.killpg(self.processes[name].pid, number)

    def kill(self, name):
        self.signal(name, signal.SIGKILL)
        self.processes.pop(name).wait()

    def terminate(self, name):
        """Stop it as a service manager does, with SIGTERM to its main process. The exit status."""
        self.processes[name].terminate()
        return self.exit_status(name)

    def exit_status(self, name):
        status = self.processes[name].wait(timeout=120)
        self.kill(name)
        return status

    def log(self, name):
        return (self.directory / f"{name}.log").read_text()

    def migrate(self):
        """That takes seconds, so a new embedded shop without plugins gets a copy of the outcome."""
        data = Path(self.environment["SHOP_DATA_DIR"])
        if data.exists() or self.environment.keys() & {"SHOP_DATABASE_URL", "SHOP_PLUGINS"}:
            self.command("migrate")
        else:
            shutil.copytree(Path(migrated_folder().name, "data"), data)

    def start(self, *more):
        self.migrate()
        return self.open(*more)

    def open(self, *more):
        """Make a key, and start the web server, and a worker and beat if it needs them."""
        self.use_key(self.command("create_api_key", "tests", "--scope", "manage").stdout.strip())
        self.launch("web", *(["worker", "beat"] if self.environment.get("SHOP_REDIS_URL") else []))
        self.launch(*more)
        self.wait_until_working()
        return self

    def launch(self, *names):
        """Start processes whose names give their roles, such as "web", "worker-2" or "beat-2"."""
        for name in names:
            role = name.partition("-")[0]
            if role == "web":
                port = self.ports.setdefault(name, free_port())
                self.spawn(name, [*self.program, "serve", "--port", str(port)])
            else:
                self.spawn(name, [*CELERY, role])

    def start_demo(self):
        """Run `shop demo`, and read the password and key from what it prints."""
        self.spawn("web", [*self.program, "demo", "--port", str(self.port)])
        self.wait_until_working()
        eventually(lambda: "curl" in self.log("web"), what="the demo's greeting")
        words = self.log("web").split()
        self.password = words[words.index("Password") + 1]
        self.use_key(words[words.index("key") + 1])
        return self

    def use_key(self, key):
        self.key = key
        self.http.headers["Authorization"] = f"Api-Key {key}"

    def wait_until_working(self):
        def working():
            for name, process in self.processes.items():
                assert process.poll() is None, f"{name} ended:\n{self.log(name)}"
            with suppress(requests.ConnectionError):
                for name in self.ports.keys() & self.processes.keys():
                    self.http.get(f"http://127.0.0.1:{self.ports[name]}/health/live/", timeout=60)
                return self.get("/health/ready/").json()["worker"] == "ok"
            return False

        eventually(working, what="the shop to start")

    def request(self, method, path, json=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        return self.http.request(method, self.url + path, json=json, headers=headers, timeout=60)

    def get(self, path):
        return self.request("GET", path)

    def sql(self, alias, statement, *parameters):
        """Rows from one of its databases, read behind the shop's back."""
        url = self.database_url(alias)
        if not url:
            path = Path(self.environment["SHOP_DATA_DIR"], f"{alias}.sqlite3")
            with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection:
                return connection.execute(statement.replace("%s", "?"), parameters).fetchall()
        with psycopg.connect(url, autocommit=True) as connection:
            cursor = connection.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else []

    def waiting(self, kind, *, sql=None, at_most=2**31):
        """How many sagas, events or deliveries wait. `sql` may read over kept connections."""
        count = "SELECT count(*) FROM (SELECT 1 FROM {} LIMIT %s) AS waiting"
        read = sql or self.sql
        return sum(read(alias, count.format(rows), at_most)[0][0] for alias, rows in WAITING[kind])

    def is_quiet(self, *, sql=None):
        """Nothing is unsettled or undelivered. It looks twice, since each kind makes the others."""
        return not any(self.waiting(kind, sql=sql, at_most=1) for kind in [*WAITING] * 2)

    def database_url(self, alias):
        shared = self.environment.get("SHOP_DATABASE_URL", "")
        derived = f"{shared}_{alias}" if shared and alias != "default" else shared
        return self.environment.get(f"SHOP_{alias.upper()}_DATABASE_URL", derived)

    def add_product(self, sku, *, price, stock):
        self.request(
            "PUT", f"/api/products/{sku}/", {"name": sku, "price": price}
        ).raise_for_status()
        self.request("PUT", f"/api/stock/{sku}/", {"on_hand": stock}).raise_for_status()

    def place(self, order, **headers):
        reply = self.request("POST", "/api/orders/", order, **headers)
        assert reply.status_code == 201, reply.text
        return reply.json()["id"]

    def settled(self, order_id):
        def order_if_settled():
            order = self.get(f"/api/orders/{order_id}/").json()
            return order.get("settled_at") and order

        return eventually(order_if_settled, what=f"order {order_id} to settle")
