"""Who is calling, and what they may do. Keys and staff are judged by the same permissions."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from shop.db import bulk
from shop.models import ApiKey

PUBLIC = ()

_key_with_prefix = bulk.lookup(ApiKey, "prefix")


@dataclass(frozen=True)
class KeyHolder:
    """Stands where Django expects a user."""

    name: str
    scope: str
    is_authenticated = is_staff = True

    def has_perms(self, permissions: tuple[str, ...]) -> bool:
        return self.scope == ApiKey.Scope.MANAGE or all(
            ".view_" in permission or permission in settings.SHOP_API_SCOPES[self.scope]
            for permission in permissions
        )

    def __str__(self) -> str:
        return self.name


def caller(request: Request) -> str:
    """The caller's name in journals, and the owner of its idempotency keys."""
    return f"{'key' if isinstance(request.user, KeyHolder) else 'staff'}:{request.user}"


class ApiKeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[KeyHolder, ApiKey] | None:
        scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "api-key":
            # A key that was mistyped must not pass on the strength of a login. Basic is a proxy's.
            logged_in = settings.SESSION_COOKIE_NAME in request.COOKIES
            if scheme.lower() in ("", "basic") or not logged_in:
                return None
            raise AuthenticationFailed("Send the word Api-Key, a space, and the key.")
        secret = secret.strip()
        if secret.isascii() and secret.isprintable():
            key = _key_with_prefix(secret.partition(".")[0])
            if key and not key.revoked and not key.has_expired and key.is_valid(secret):
                return KeyHolder(key.name, key.scope), key
        raise AuthenticationFailed("This API key is unknown, revoked or expired.")

    def authenticate_header(self, request: Request) -> str:
        return "Api-Key"


class LoginAuthentication(SessionAuthentication):
    def enforce_csrf(self, request: Any) -> None:
        """DRF would parse a JSON body here, and take a syntax error in it for a failed login."""
        is_json = request.content_type.startswith("application/json")
        super().enforce_csrf(request._request if is_json else request)


class HasRequiredPermission(BasePermission):
    """A view lists in `requires` the permissions for each method. One it leaves out is refused."""

    def has_permission(self, request: Request, view: Any) -> bool:
        requires: dict[str, tuple[str, ...]] = getattr(view, "requires", {})
        method = "GET" if request.method == "HEAD" else str(request.method)
        if method == "OPTIONS" or not hasattr(view, method.lower()):
            return True  # describes the resource, or is answered with 405
        if method not in requires:
            return False
        user = request.user
        return requires[method] == PUBLIC or (user.is_staff and user.has_perms(requires[method]))
