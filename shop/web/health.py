"""Liveness and readiness probes."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from django.conf import settings
from django.db import DatabaseError, connections
from django.http import HttpRequest, HttpResponse, JsonResponse

from shop.background import heartbeat
from shop.background.trigger import BROKER_OUTAGES
from shop.celery import app
from shop.db.connections import OUTAGES, release_connections

# With these up an order can be accepted. It waits, stored, for whatever else is down.
NEEDED_TO_ACCEPT = ("default", "catalog", "orders")

# Side by side, so that a probe takes one timeout however many databases are away.
_probes = ThreadPoolExecutor(len(settings.DATABASES), thread_name_prefix="probe")


def answer_probes(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware, because a load balancer probes by IP address and over plain HTTP."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path == "/health/live/":
            return JsonResponse({"live": True})
        if request.path == "/health/ready/":
            return _readiness()
        return get_response(request)

    return middleware


def _readiness() -> JsonResponse:
    aliases = ["default", *settings.SHOP_CONTEXTS]
    broker = _probes.submit(_broker_is_up)
    databases = dict(zip(aliases, _probes.map(_database_is_up, aliases), strict=True))
    ready = all(databases[alias] for alias in NEEDED_TO_ACCEPT)
    report = {
        "ready": ready,
        "databases": {alias: _word(up) for alias, up in databases.items()},
        "broker": _word(broker.result()),
        "worker": _word(broker.result() and heartbeat.is_alive("worker")),
        "beat": _word(broker.result() and heartbeat.is_alive("beat")),
    }
    return JsonResponse(report, status=200 if ready else 503)


def _word(up: bool) -> str:
    return "ok" if up else "down"


def _database_is_up(alias: str) -> bool:
    try:
        with connections[alias].cursor() as cursor:
            cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")
    except (DatabaseError, *OUTAGES):
        return False
    finally:
        release_connections()
    return True


def _broker_is_up() -> bool:
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except BROKER_OUTAGES:
        return False
    return True
