"""The stock admin passes filters, searches and selected keys to the database as they come."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.core.exceptions import BadRequest, ValidationError
from django.db import DataError
from django.http import HttpRequest

MAX_WORDS, MAX_CHARACTERS = 100, 10_000  # SQLite bounds a query's depth and a pattern's length
LOOKUPS = {"exact", "in", "gt", "gte", "lt", "lte", "isnull", "isempty", "year", "month", "day"}
UNFILTERED = {"ip_address"}  # PostgreSQL's driver raises on a malformed one; search finds them


def guarded(view: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(view)
    def wrapper(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        _check_query(request)
        _check_selection(request)
        try:
            return view(request, *args, **kwargs)
        except (OverflowError, DataError) as error:
            raise BadRequest("A number or a date is out of range.") from error

    return wrapper


def _check_query(request: HttpRequest) -> None:
    for name in request.GET:
        field, _, lookup = name.partition("__")
        if field in UNFILTERED or (lookup and name.rpartition("__")[2] not in LOOKUPS):
            raise BadRequest("There is no such filter.")
    for search in (request.GET.get("q", ""), request.GET.get("term", "")):
        if len(search.split()) > MAX_WORDS or len(search) > MAX_CHARACTERS:
            raise BadRequest(f"A search may have {MAX_WORDS} words, {MAX_CHARACTERS} characters.")


def _check_selection(request: HttpRequest) -> None:
    if page := getattr(request.resolver_match and request.resolver_match.func, "model_admin", None):
        try:
            for key in [*request.POST.getlist(ACTION_CHECKBOX_NAME), request.POST.get("_newest")]:
                page.opts.pk.to_python(key)
        except ValidationError:
            raise BadRequest("The selection is malformed.") from None
