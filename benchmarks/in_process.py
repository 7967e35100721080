"""Django in this process, on throwaway databases, and a table of how long its work takes."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import django
from django.core.management import call_command
from django.db import connections

from tests.support.servers import Postgres

REPEATS = 7
# A process's peak memory starts at its parent's, so a command gets a small one.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""

servers: list[int] = []  # the processes whose children's CPU time counts too


@contextmanager
def django_on(database: str) -> Iterator[None]:
    """The database is "sqlite" or "postgresql"."""
    if database == "sqlite":
        with _django():
            yield
    else:
        with Postgres(max_wal_size="8GB") as postgres, _django(SHOP_DATABASE_URL=postgres.url()):
            servers.append(postgres.process.pid)
            yield


@contextmanager
def _django(**environment: str) -> Iterator[None]:
    with tempfile.TemporaryDirectory() as directory:
        for name in [name for name in os.environ if name.startswith("SHOP_")]:
            del os.environ[name]
        os.environ.update(
            DJANGO_SETTINGS_MODULE="shop.settings",
            SHOP_DATA_DIR=directory,
            SHOP_SECRET_KEY="only for the benchmark",
            SHOP_PAYMENTS="sandbox",
            SHOP_LOG_LEVEL="ERROR",
            **environment,
        )
        django.setup()
        call_command("migrate", verbosity=0)
        yield
        connections.close_all()


def staff() -> Any:
    """A client that is logged in, for the admin and the API."""
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client(SERVER_NAME="127.0.0.1")
    user, _ = User.objects.get_or_create(username="bench", is_staff=True, is_superuser=True)
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    return client


def server_seconds(server: int) -> float:
    """PostgreSQL's CPU time, for open connections and closed ones. It needs Linux."""
    stat = Path(f"/proc/{server}/stat").read_text().rpartition(")")[2].split()
    seconds = (int(stat[13]) + int(stat[14])) / os.sysconf("SC_CLK_TCK")
    for child in Path(f"/proc/{server}/task/{server}/children").read_text().split():
        with suppress(OSError):
            seconds += int(Path(f"/proc/{child}/schedstat").read_text().split()[0]) / 1e9
    return seconds


def heading(title: str) -> None:
    print(f"\n{title:48}{'queries':>8}{'ms':>8}{'CPU ms':>8}", flush=True)


def timed(name: str, work: Callable[[], Any], *, repeats: int = 1, status: int = 0) -> Any:
    """Prints the medians, and returns the last result, which is a reply if `status` is given."""
    from tests.support.faults import statements

    runs = []
    for _ in range(repeats):
        cpu = sum(map(server_seconds, servers)) + time.process_time()
        with statements() as seen:
            started = time.perf_counter()
            result = work()
            wall = time.perf_counter() - started
        runs.append((wall, time.process_time() + sum(map(server_seconds, servers)) - cpu))
        assert not status or result.status_code == status, (name, result, result.getvalue()[:500])
    wall, cpu = (1000 * statistics.median(each) for each in zip(*runs, strict=True))
    print(f"{name:48}{len(seen):8}{wall:8.0f}{cpu:8.0f}", flush=True)
    return result


def time_pages(client: Any, urls: Mapping[str, str], *, repeats: int = REPEATS) -> None:
    """Through all the middleware."""
    for name, url in urls.items():
        timed(name, partial(client.get, url), repeats=repeats, status=200)


def time_json(name: str, send: Callable[..., Any], url: str, body: Any, status: int = 200) -> Any:
    return timed(name, partial(send, url, body, "application/json"), status=status).json()


def time_form(name: str, client: Any, url: str, /, **typed: Any) -> None:
    """Opening it, and sending it."""
    from tests.admin.staff import filled

    page = timed(f"{name}, open", partial(client.get, url), repeats=3, status=200)
    timed(f"{name}, send", partial(client.post, url, filled(page) | typed), status=302)


def time_command(name: str, *args: Any) -> None:
    """With its start-up, and its peak memory."""
    before, started = sum(map(server_seconds, servers)), time.perf_counter()
    command = [sys.executable, "-c", LAUNCHER, sys.executable, "manage.py", *args]
    own, kilobytes = subprocess.check_output(command).split()
    wall = time.perf_counter() - started
    cpu = float(own) + sum(map(server_seconds, servers)) - before
    print(f"{name:56}{1000 * wall:8.0f}{1000 * cpu:8.0f}  {int(kilobytes) >> 10} MB", flush=True)
