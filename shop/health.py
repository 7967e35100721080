"""What is wrong with the shop, judged by whether work gets done."""

import os
import tempfile
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from django.conf import settings
from django.core.cache import cache
from django.db import DatabaseError, connections
from redis.exceptions import OutOfMemoryError

from shop.background import heartbeat
from shop.background.trigger import BROKER_OUTAGES
from shop.celery import app
from shop.db import clock, space
from shop.db.connections import OUTAGES, release_connections
from shop.delivery import relay, worker
from shop.events.outbox import outboxes

OK, DOWN, FULL, READ_ONLY, BEHIND = "ok", "down", "full", "read-only", "behind"
UNKNOWN = "unknown"  # for work whose database is down

PATIENCE_SECONDS = 4
SAGAS_LATE_SECONDS, EVENTS_LATE_SECONDS, DELIVERIES_LATE_SECONDS = 15, 30, 60
TRIAL_BYTES = 256 * 1024

# With these up an order can be accepted. It waits, stored, for whatever else is down.
NEEDED_TO_ACCEPT = ("default", "catalog", "orders")

SENTENCES = {
    ("databases", DOWN): "The {} database cannot be reached.",
    ("databases", FULL): "The disk of the {} database is full.",
    ("databases", READ_ONLY): "The {} database takes no writes.",
    ("disk", FULL): "The data folder takes no writes. Its disk may be full.",
    ("disk", DOWN): "The data folder does not answer.",
    ("broker", DOWN): "Redis cannot be reached, or takes no writes.",
    ("broker", FULL): "Redis is out of memory.",
    ("worker", DOWN): "No worker has finished a task lately.",
    ("beat", DOWN): "Beat has sent nothing lately.",
    ("sagas", BEHIND): "The {} flow is behind: work that is due has not been taken up.",
    ("outboxes", BEHIND): "Events are held up in the {} outbox.",
    ("deliveries", BEHIND): "Mail, webhooks or other deliveries are overdue.",
}

Part = tuple[str, str]  # a kind, and which one of it if there are several
OldestDue = Callable[[], datetime | None]

# The engine lies above this module, and enters each flow here.
flows: dict[str, OldestDue] = {}

# Side by side, so that a report takes one timeout however much is away.
_threads = ThreadPoolExecutor(32, thread_name_prefix="probe")
_running: dict[Part, Future[str]] = {}


@dataclass(frozen=True, slots=True)
class Report:
    states: dict[Part, str]

    @property
    def ready(self) -> bool:
        """Whether an order can be accepted. That writes only to `orders`."""
        states = {alias: self.states["databases", alias] for alias in NEEDED_TO_ACCEPT}
        return DOWN not in states.values() and states["orders"] == OK

    @property
    def problems(self) -> dict[Part, str]:
        told_as_disk = _in_the_data_folder() if self.states["disk", ""] == FULL else []
        return {
            (kind, name): SENTENCES[kind, state].format(name)
            for (kind, name), state in self.states.items()
            if (kind, state) in SENTENCES and not (kind == "databases" and name in told_as_disk)
        }


def report() -> Report:
    probes = _probes()
    release_connections()  # or a few callers would hold them all, and report the database down
    for part, probe in probes.items():
        if part not in _running or _running[part].done():  # one that hangs gets no company
            _running[part] = _threads.submit(_ask, probe)
    asked = {part: _running[part] for part in probes}
    wait(asked.values(), PATIENCE_SECONDS)
    states = {part: answer.result() if answer.done() else DOWN for part, answer in asked.items()}
    for (kind, name), state in states.items():
        if state == DOWN and (kind, BEHIND) in SENTENCES:
            states[kind, name] = UNKNOWN
    if states["disk", ""] == FULL:
        states |= {("databases", alias): FULL for alias in _in_the_data_folder()}
    return Report(states)


def _probes() -> dict[Part, Callable[[], str]]:
    return {
        **{("databases", alias): partial(_database, alias) for alias in _aliases()},
        ("disk", ""): _disk,
        ("broker", ""): _broker,
        ("worker", ""): lambda: OK if heartbeat.is_alive("worker") else DOWN,
        ("beat", ""): lambda: OK if heartbeat.is_alive("beat") else DOWN,
        **{("sagas", f): partial(_progress, due, SAGAS_LATE_SECONDS) for f, due in flows.items()},
        **{("outboxes", context): partial(_outbox, context) for context in outboxes()},
        ("deliveries", ""): partial(_progress, worker.oldest_due, DELIVERIES_LATE_SECONDS),
    }


def _ask(probe: Callable[[], str]) -> str:
    try:
        return probe()
    except OutOfMemoryError:
        return FULL
    except (DatabaseError, *OUTAGES, *BROKER_OUTAGES):
        return DOWN
    finally:
        release_connections()


def _aliases() -> list[str]:
    return ["default", *settings.SHOP_CONTEXTS]


def _in_the_data_folder() -> list[str]:
    return [alias for alias in _aliases() if connections[alias].vendor == "sqlite"]


def _database(alias: str) -> str:
    """A standby is read-only, and so is a managed server that has run out of space."""
    connection = connections[alias]
    read_only = "0" if connection.vendor == "sqlite" else "current_setting('transaction_read_only')"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {read_only} FROM django_migrations LIMIT 1")
        if cursor.fetchone() == ("on",):
            return READ_ONLY
    return FULL if space.was_full(alias) else OK


def _disk() -> str:
    if os.path.isdir(settings.SHOP_DATA_DIR):  # on PostgreSQL, the first upload makes it
        try:
            with tempfile.TemporaryFile(dir=settings.SHOP_DATA_DIR) as trial:
                trial.write(bytes(TRIAL_BYTES))
        except OSError:
            return FULL
    return OK


def _broker() -> str:
    cache.set("probe", True)  # a Redis that is out of memory still answers everything else
    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
    return OK


def _outbox(context: str) -> str:
    return _progress(partial(relay.oldest_waiting, context), EVENTS_LATE_SECONDS)


def _progress(oldest_due: OldestDue, late_seconds: float) -> str:
    due_at = oldest_due()
    return BEHIND if due_at and (clock.now() - due_at).total_seconds() > late_seconds else OK
