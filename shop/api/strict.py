"""The API takes what its reference documents, and refuses every other field and parameter.

A view declares nothing for this. Its body's serializer, its filters, its paginator and its
`extend_schema` are read as the OpenAPI schema reads them, so the two cannot disagree.
"""

import re
import threading
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from itertools import chain, islice
from typing import Any

from django.http import QueryDict
from drf_spectacular.settings import spectacular_settings
from drf_spectacular.utils import OpenApiParameter
from rest_framework.exceptions import ValidationError
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.serializers import DictField, Serializer
from rest_framework.throttling import BaseThrottle

from shop.api.parsers import MAX_NAME_LENGTH
from shop.api.renderers import in_a_browser

MOST_FAULTS = 50

Fault = tuple[str, str]

_describing = threading.Lock()  # drf-spectacular loads its extensions lazily, and not thread-safely


class RefuseUnknown(BaseThrottle):
    """A throttle, because that is DRF's one hook between the permissions and every handler."""

    def allow_request(self, request: Request, view: Any) -> bool:
        method = "GET" if request.method == "HEAD" else str(request.method)
        if method == "OPTIONS" or method not in view.allowed_methods:
            return True  # describes the resource, or is answered with 405
        callback = request.resolver_match.func  # type: ignore[union-attr]
        documented = _documented(callback, method)
        parameters = documented.parameters
        if in_a_browser(request) and hasattr(view, "get"):  # a page's forms post to its address
            parameters |= _documented(callback, "GET").parameters
        faults = chain(
            _in_query(request.query_params, parameters), _in_body(request.data, documented.body)
        )
        if found := dict(islice(faults, MOST_FAULTS)):
            raise ValidationError(found)
        return True


@dataclass(frozen=True)
class Documented:
    parameters: frozenset[str]
    body: Any  # a serializer, whose read-only fields may be sent back


@cache
def _documented(callback: Any, method: str) -> Documented:
    # It imports APIView, which imports this module while its class is being made.
    from drf_spectacular.generators import SchemaGenerator

    generator: Any = SchemaGenerator()  # type: ignore[no-untyped-call]
    with _describing:
        view = generator.create_view(callback, method)
    view.request = spectacular_settings.GET_MOCK_REQUEST(method, "/", view, None)
    schema = view.schema.__class__()  # the view's own may be shared between threads
    schema.view, schema.method = view, method
    body = schema.get_request_serializer() if method in ("POST", "PUT", "PATCH") else None
    body = body() if isinstance(body, type) else body or Serializer()
    declared = schema.get_override_parameters()
    parameters = [each.name for each in declared if each.location == OpenApiParameter.QUERY]
    if method == "GET" and isinstance(view, ListModelMixin):
        parameters += _list_parameters(view)
    return Documented(frozenset(["format", *parameters]), body)


def _list_parameters(view: Any) -> Iterator[str]:
    if paginator := view.paginator:
        yield from (each["name"] for each in paginator.get_schema_operation_parameters(view))
    for backend in view.filter_backends:
        if filters := backend().get_filterset_class(view, view.get_queryset()):
            yield from filters.base_filters


def _in_query(query: QueryDict, known: Collection[str]) -> Iterator[Fault]:
    for name, values in query.lists():
        if name not in known:
            yield _unknown("query parameter", name, known)
        elif len(values) > 1:
            yield name, "Give this query parameter once."


def _in_body(data: Any, serializer: Any) -> Iterator[Fault]:
    if not isinstance(data, QueryDict):
        return _in_json(data, serializer, "")
    names = (name for name in data if name != "csrfmiddlewaretoken")
    known = getattr(serializer, "fields", ())
    return (_unknown("field", name, known) for name in names if not _reads(serializer, name))


def _in_json(data: Any, field: Any, path: str) -> Iterator[Fault]:
    """A value of the wrong type is left for its field to refuse."""
    if not isinstance(data, dict | list) or field.read_only:
        return
    if hasattr(field, "child"):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _in_json(value, field.child, f"{path}{key}.")
    elif isinstance(field, Serializer) and isinstance(data, dict):
        fields = field.fields
        for name, value in data.items():
            if name not in fields:
                yield _unknown("field", name, fields, path)
            elif isinstance(value, dict | list):
                yield from _in_json(value, fields[name], f"{path}{name}.")


def _reads(field: Any, name: str, dot: str = "") -> bool:
    """Whether a form's input reaches a field. DRF spells them `address.city` and `items[0]sku`."""
    if isinstance(field, Serializer):
        return any(
            name.startswith(dot + key) and _reads(inner, name.removeprefix(dot + key), ".")
            for key, inner in field.fields.items()
        )
    if isinstance(field, DictField):
        return name.startswith(".")
    if hasattr(field, "child"):
        if index := re.match(r"\[[0-9]+\]", name):
            return _reads(field.child, name[index.end() :])
        return not name and not isinstance(field.child, Serializer)  # `types=a&types=b`
    return not name


def _unknown(kind: str, name: str, known: Collection[str], path: str = "") -> Fault:
    name = name[:MAX_NAME_LENGTH]
    hint = "".join(f" Did you mean {each}?" for each in get_close_matches(name, known, n=1))
    return path + name, f"There is no such {kind}.{hint}"
