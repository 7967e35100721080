"""Throwaway PostgreSQL and Redis servers, on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
import redis

from tests.support.ports import free_port


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def eventually(condition, *, seconds=120, what="the condition"):
    """The first true value of `condition()`. The limit only stops a test that would never end."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.05)
    return value


def postgres_program(name):
    """Debian keeps the server's programs off the PATH."""
    installed = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(installed[-1]) if installed else shutil.which(name)


def require(*programs):
    """Skip the test where one is not installed, except in CI."""
    for program in programs:
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def missing():
    found = {"PostgreSQL": postgres_program("initdb"), "Redis": shutil.which("redis-server")}
    return [name for name, path in found.items() if not path]


class Server:
    stop_signal = signal.SIGTERM
    user = None

    def __enter__(self):
        self.directory = Path(tempfile.mkdtemp(prefix=f"shop-{type(self).__name__.lower()}-"))
        self.port = free_port()
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.directory)

    def prepare(self):
        pass

    def start(self):
        with (self.directory / "log").open("a") as log:
            self.process = subprocess.Popen(
                self.command(), stdout=log, stderr=log, user=self.user, cwd=self.directory
            )
        eventually(self.answers, what=f"{type(self).__name__} to start")

    def stop(self, how=None):
        self.process.send_signal(signal.SIGCONT)
        self.process.send_signal(how or self.stop_signal)
        self.process.wait()


class Postgres(Server):
    stop_signal = signal.SIGINT  # fast shutdown; SIGQUIT is a crash
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root

    def __init__(self, **options):
        self.options = {"max_connections": 300} | options

    def url(self, name="shop"):
        return f"postgres://shop@127.0.0.1:{self.port}/{name}"

    def prepare(self):
        if self.user:
            shutil.chown(self.directory, self.user)
        flags = ["-D", "data", "-U", "shop", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "-N"]
        subprocess.run(
            [postgres_program("initdb"), *flags],
            check=True,
            capture_output=True,
            user=self.user,
            cwd=self.directory,
        )

    def command(self):
        options = [f"--{name}={value}" for name, value in self.options.items()]
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        return [postgres_program("postgres"), "-D", "data", *address, *options]

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True
        return False


class PgBouncer(Server):
    """In transaction mode, and otherwise as it comes."""

    user = Postgres.user

    def __init__(self, postgres_port, **options):
        self.postgres_port, self.options = postgres_port, options

    url = Postgres.url
    answers = Postgres.answers

    def prepare(self):
        if self.user:
            shutil.chown(self.directory, self.user)
        options = self.options | {
            "listen_addr": "127.0.0.1",
            "listen_port": self.port,
            "unix_socket_dir": "",
            "auth_type": "any",
            "pool_mode": "transaction",
        }
        (self.directory / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.postgres_port} user=shop\n[pgbouncer]\n"
            + "".join(f"{name} = {value}\n" for name, value in options.items())
        )

    def command(self):
        return ["pgbouncer", "pgbouncer.ini"]


class Redis(Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def answers(self):
        with suppress(redis.RedisError), redis.Redis.from_url(self.url) as client:
            return client.ping()
        return False
