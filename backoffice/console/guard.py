"""The stock admin passes filters, searches and selected keys to the database as they come.

They are checked here first. A refusal is shown as a page of the admin, not of the storefront.
"""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import wraps
from typing import Any

from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.utils import NotRelationField, get_fields_from_path
from django.core.exceptions import BadRequest, FieldDoesNotExist, PermissionDenied, ValidationError
from django.http import Http404, HttpRequest, HttpResponse

from shop.admin.pages import render
from shop.values.times import FIRST_YEAR, LAST_YEAR, validate_year

MAX_WORDS, MAX_CHARACTERS = 100, 10_000  # SQLite bounds a query's depth and a pattern's length
MAX_INTEGER = 2**63 - 1
PARTS_OF_A_DATE = {"year": (FIRST_YEAR, LAST_YEAR), "month": (1, 12), "day": (1, 31)}
COMPARISONS = {"exact", "in", "gt", "gte", "lt", "lte"}
LOOKUPS = {*COMPARISONS, *PARTS_OF_A_DATE, "isnull", "isempty"}
UNFILTERED = {"ip_address"}  # PostgreSQL's driver raises on a malformed one; search finds them


def guarded(view: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(view)
    def wrapper(request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            _check_query(request)
            _check_values(request)
            return view(request, *args, **kwargs)
        except BadRequest as error:
            return _refuse(request, 400, "That request cannot be read", str(error))
        except PermissionDenied:
            return _refuse(
                request, 403, "Not allowed", "Your account lacks the permission for this."
            )
        except Http404:
            gone = "The link may be incomplete, or what it led to has been deleted."
            return _refuse(request, 404, "Page not found", gone)

    return wrapper


def _refuse(request: HttpRequest, status: int, title: str, detail: str) -> HttpResponse:
    page = {"title": title, "detail": detail}
    return render(request, "admin/shop/refusal.html", page, status=status)


def _check_query(request: HttpRequest) -> None:
    for name in request.GET:
        field, _, lookup = name.partition("__")
        if field in UNFILTERED or (lookup and name.rpartition("__")[2] not in LOOKUPS):
            raise BadRequest("There is no such filter.")
    for search in (request.GET.get("q", ""), request.GET.get("term", "")):
        if len(search.split()) > MAX_WORDS or len(search) > MAX_CHARACTERS:
            raise BadRequest(f"A search may have {MAX_WORDS} words, {MAX_CHARACTERS} characters.")


def _check_values(request: HttpRequest) -> None:
    page = getattr(request.resolver_match and request.resolver_match.func, "model_admin", None)
    if page is None:
        return
    keys = [*request.POST.getlist(ACTION_CHECKBOX_NAME), request.POST.get("_newest")]
    _require_storable(page.opts.pk, keys, of="The selection")
    for name, values in request.GET.lists():
        if "__" not in name and name in _own_parameters(page):
            continue
        path, _, lookup = name.rpartition("__")
        if part := next((part for part in name.split("__")[1:] if part in PARTS_OF_A_DATE), ""):
            _require_within(values, *PARTS_OF_A_DATE[part], of=f"The {part}")
        elif field := _field(page.model, path if lookup in COMPARISONS else name):
            listed = ",".join(values).split(",") if lookup == "in" else values
            _require_storable(field, listed, of=f"The filter by {field.name}")


def _own_parameters(page: Any) -> set[str]:
    """A filter of our own reads its value by itself, even if a field has the same name."""
    return {getattr(each, "parameter_name", "") for each in page.list_filter}


def _field(model: Any, path: str) -> Any:
    try:
        field = get_fields_from_path(model, path)[-1]
    except FieldDoesNotExist, NotRelationField:
        return None  # the admin says so itself
    return getattr(field, "target_field", field)


def _require_storable(field: Any, values: Iterable[str | None], *, of: str) -> None:
    for typed in values:
        try:
            value = field.to_python(typed)
            if isinstance(value, datetime):
                validate_year(value)
        except ValidationError as error:
            raise BadRequest(f"{of} is malformed. {error.messages[0][:200]}") from None
        if isinstance(value, int) and abs(value) > MAX_INTEGER:
            raise BadRequest(f"{of} has a number that is out of range.")


def _require_within(values: Iterable[str], least: int, most: int, *, of: str) -> None:
    if not all(v.isdecimal() and len(v) < 5 and least <= int(v) <= most for v in values):
        raise BadRequest(f"{of} must be from {least} to {most}.")
