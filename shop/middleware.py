"""Refusals that are the same for every view."""

import logging
from collections.abc import Callable

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from shop.api import problems
from shop.db.connections import OUTAGES
from shop.errors import describe

logger = logging.getLogger(__name__)


class Refusals:
    """400 for an address that no database could look up, and 503 during an outage."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if "\x00" not in request.path and "%00" not in request.META.get("QUERY_STRING", ""):
            return self.get_response(request)
        detail = "An address cannot hold a NUL character."
        if not request.path.startswith("/api/"):
            raise BadRequest(detail)
        problem = problems.body(400, "invalid", detail)
        return JsonResponse(problem, status=400, content_type=problems.MEDIA_TYPE)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OUTAGES):
            return None
        logger.warning("A request met an outage: %s", describe(error))
        return HttpResponse(render_to_string("503.html"), status=503, headers={"Retry-After": "5"})
