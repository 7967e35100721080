"""Liveness and readiness probes."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse

from shop import health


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
    report = health.report()
    body: dict[str, Any] = {"ready": report.ready, "problems": list(report.problems.values())}
    for (kind, name), state in report.states.items():
        body[kind] = body.get(kind, {}) | {name: state} if name else state
    return JsonResponse(body, status=200 if report.ready else 503)
