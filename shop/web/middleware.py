"""Refusals that are the same for every view."""

import logging
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse, UnreadablePostError
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from rest_framework.permissions import SAFE_METHODS

from shop.api import problems
from shop.db.connections import OUTAGES
from shop.errors import describe

logger = logging.getLogger(__name__)

MEGABYTE = 1024 * 1024
UPLOAD_MEGABYTES = 50

TOO_LARGE = (413, "too_large", gettext_noop("A request may hold at most 1 MB."))
UPLOAD_TOO_LARGE = (413, "too_large", f"An upload may hold at most {UPLOAD_MEGABYTES} MB.")
TOO_SLOW = (408, "too_slow", "The request did not arrive whole in time.")
HOLDS_NUL = (
    400,
    "invalid",
    gettext_noop("An address, a cookie or a form cannot hold a NUL character."),
)

Refusal = tuple[int, str, str]


class Refusals:
    """4xx for a request that no view should have to read, and 503 during an outage."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        refusal = _by_text(request) or _by_size(request) or _by_admin_form(request)
        return _refuse(request, refusal) if refusal else self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OUTAGES):
            return None
        logger.warning("A request met an outage: %s", describe(error))
        return HttpResponse(render_to_string("503.html"), status=503, headers={"Retry-After": "5"})


def refuse_moved_writes(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Django answers a missing slash, or plain http, with 301. A client follows that with a GET,
    whose 200 it takes for the success of its write."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.status_code != 301 or request.method in SAFE_METHODS:
            return response
        detail = _("Nothing was done. Send this request to %s") % response["Location"]
        return _refuse(request, (404, "not_found", detail))

    return middleware


def _refuse(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    status, _code, detail = refusal
    if request.path.startswith("/api/"):
        problem = problems.body(*refusal)
        return JsonResponse(problem, status=status, content_type=problems.MEDIA_TYPE)
    return HttpResponse(render_to_string("400.html", {"detail": _(detail)}), status=status)


def largest_upload() -> int:
    return int(settings.DATA_UPLOAD_MAX_MEMORY_SIZE + UPLOAD_MEGABYTES * MEGABYTE)


def _by_size(request: HttpRequest) -> Refusal | None:
    """Django's own limit leaves files out."""
    limit: int = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    refusal = TOO_LARGE
    if _is_staff_upload(request):
        limit, refusal = largest_upload(), UPLOAD_TOO_LARGE
    return refusal if int(request.META.get("CONTENT_LENGTH") or 0) > limit else None


def _is_staff_upload(request: HttpRequest) -> bool:
    return (
        request.content_type == "multipart/form-data"
        and request.path.startswith("/admin/")
        and request.user.is_staff
    )


def _by_text(request: HttpRequest) -> Refusal | None:
    if "%00" in request.META.get("QUERY_STRING", ""):
        return HOLDS_NUL
    session_key = request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
    return HOLDS_NUL if "\x00" in request.path + session_key else None


def _by_admin_form(request: HttpRequest) -> Refusal | None:
    """The admin and its login take some values to the database without a form field's checks."""
    if request.method != "POST" or not request.path.startswith("/admin/"):
        return None
    try:
        typed = (value for _, values in request.POST.lists() for value in values)
    except RequestDataTooBig:
        return TOO_LARGE
    except UnreadablePostError:
        return TOO_SLOW
    return HOLDS_NUL if any("\x00" in value for value in typed) else None
