"""Errors as RFC 9457 problem details."""

import logging
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from typing import Any

from django.core.exceptions import SuspiciousOperation
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.settings import api_settings
from rest_framework.views import exception_handler

from shop import errors
from shop.api.renderers import in_a_browser
from shop.api.strict import MOST_FAULTS
from shop.db.connections import OUTAGES

logger = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
STATUSES = {errors.Invalid: 400, errors.Conflict: 409, errors.Gone: 410, errors.KeyReused: 422}


class FaultSerializer(serializers.Serializer[Any]):
    field = serializers.CharField(help_text="A dotted path, a parameter or a header.")
    detail = serializers.CharField()


class ProblemSerializer(serializers.Serializer[Any]):
    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    code = serializers.CharField()
    detail = serializers.CharField()
    errors = FaultSerializer(many=True, required=False)  # type: ignore[assignment]


def body(status: int, code: str, detail: str) -> dict[str, Any]:
    title = HTTPStatus(status).phrase
    return {"type": "about:blank", "title": title, "status": status, "code": code, "detail": detail}


def handle(error: Exception, context: Mapping[str, Any]) -> Response | None:
    response = _respond(error, context)
    if response is not None and not in_a_browser(context["request"]):
        response.content_type = MEDIA_TYPE
    return response


def _respond(error: Exception, context: Mapping[str, Any]) -> Response | None:
    if isinstance(error, errors.Rejected):
        status = next(status for kind, status in STATUSES.items() if isinstance(error, kind))
        return _with_faults(status, error.code, list(error.by_field().items())[:MOST_FAULTS])
    if isinstance(error, exceptions.ValidationError):
        return _with_faults(400, "invalid", list(_faults(error.detail))[:MOST_FAULTS])
    if isinstance(error, SuspiciousOperation):
        return Response(body(400, "invalid", str(error)), 400)
    if isinstance(error, OUTAGES):
        logger.warning("A request met an outage: %s", errors.describe(error))
        detail = "A database is unavailable. Send the same request again."
        return Response(body(503, "unavailable", detail), 503, headers={"Retry-After": "2"})
    if (response := exception_handler(error, dict(context))) is not None:
        detail = response.data["detail"]
        response.data = body(response.status_code, detail.code, str(detail))
    return response


def _with_faults(status: int, code: str, faults: list[tuple[str, str]]) -> Response:
    detail = " ".join(f"{field}: {text}" if field else text for field, text in faults)
    listed = [{"field": field, "detail": text} for field, text in faults]
    return Response(body(status, code, detail) | {"errors": listed}, status)


def _faults(detail: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if isinstance(detail, str):
        yield ".".join(path), str(detail)
        return
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        names_nothing = key == api_settings.NON_FIELD_ERRORS_KEY or (
            isinstance(detail, list) and isinstance(inner, str)
        )
        yield from _faults(inner, path if names_nothing else (*path, str(key)))
