"""Additions to the OpenAPI schema."""

from typing import Any

from drf_spectacular.authentication import SessionScheme
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from rest_framework.generics import RetrieveAPIView

from shop.api.problems import MEDIA_TYPE, ProblemSerializer


class Schema(AutoSchema):
    def get_auth(self) -> Any:
        public = not self.view.requires[self.method]  # type: ignore[attr-defined]
        return [*super().get_auth(), *([{}] if public else [])]

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        """Every operation can answer with a problem."""
        if operation := super().get_operation(*args, **kwargs):
            if self.method == "PUT" and isinstance(self.view, RetrieveAPIView):  # an upsert
                operation["responses"]["201"] = operation["responses"]["200"]
            problem = self.resolve_serializer(ProblemSerializer(), "response").ref
            for status, meaning in (("4XX", "Refused"), ("503", "A database is unavailable")):
                operation["responses"][status] = {
                    "description": meaning,
                    "content": {MEDIA_TYPE: {"schema": problem}},
                }
        return operation


class LoginScheme(SessionScheme):  # type: ignore[no-untyped-call]
    target_class = "shop.api.access.LoginAuthentication"


class ApiKeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "shop.api.access.ApiKeyAuthentication"
    name = "apiKey"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {
            "type": "apiKey",
            "in": "header",
            "name": "Authorization",
            "description": "The word Api-Key, a space, and the key.",
        }
