"""The API's front page, its 404, and the base of every resource that is written with PUT."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, models, router, transaction
from django.urls import get_resolver
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from shop.api.access import PUBLIC
from shop.api.parsers import JSONParser
from shop.db.locks import patient
from shop.errors import Invalid


@extend_schema(exclude=True)
class Root(APIView):
    """Log in with a staff account to browse, or send `Authorization: Api-Key KEY`."""

    name = "Shop API"
    requires = {"GET": PUBLIC}

    def get(self, request: Request) -> Response:
        """Links to every resource whose address needs no id."""
        names: Any = get_resolver().namespace_dict["api"][1].reverse_dict
        paths = sorted(
            path
            for name in names
            if isinstance(name, str)
            for path, parameters in names[name][0]
            if path and not parameters
        )
        return Response({path.rstrip("/"): request.build_absolute_uri(path) for path in paths})


@extend_schema(exclude=True)
class Missing(APIView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.format_kwarg = None
        raise NotFound("No resource has this address.")


def url_key(model: type[models.Model], field: str, value: str) -> str:
    """A value from the URL that is about to be stored, checked by the field that will hold it."""
    try:
        return str(model._meta.get_field(field).clean(value, None))  # type: ignore[union-attr]
    except ValidationError as error:
        raise Invalid(" ".join(error.messages), field=field) from None


class Upsert(generics.RetrieveAPIView[Any]):
    """GET, and a PUT that creates or updates. Optional fields left out keep their value."""

    parser_classes = [JSONParser]  # in a form, a checkbox that is left out would mean false

    def put(self, request: Request, **kwargs: str) -> Response:
        try:
            return self._save(request)
        except IntegrityError:  # another request created it first, so this one is an update
            return self._save(request)

    def key(self) -> dict[str, Any]:
        """The fields that the address gives."""
        name = self.lookup_field
        return {name: url_key(self.get_queryset().model, name, self.kwargs[name])}

    @patient
    def _save(self, request: Request) -> Response:
        model, key = self.get_queryset().model, self.key()
        with transaction.atomic(using=router.db_for_write(model)):
            existing = self.get_queryset().select_for_update().filter(**key).first()
            serializer = self.get_serializer(existing, data=request.data)
            serializer.is_valid(raise_exception=True)
            serializer.save(**key)
        return Response(serializer.data, 200 if existing else 201)
