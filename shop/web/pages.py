"""Headers for the pages that buyers see. They are set by view, so the API pays nothing for them."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

View = Callable[..., HttpResponse]

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def public(view: View) -> View:
    """The page loads nothing from elsewhere, and runs no inline script or style."""
    return _with_headers(view, {"Content-Security-Policy": CONTENT_SECURITY_POLICY})


def private(view: View) -> View:
    """Also kept from caches, search engines and other sites, since its address may be a secret."""
    # With "no-referrer" a browser would send "Origin: null", and fail the CSRF check.
    headers = {"X-Robots-Tag": "noindex, nofollow", "Referrer-Policy": "same-origin"}
    return never_cache(_with_headers(public(view), headers))


def leading_away(view: View) -> View:
    """Its form may end at another site. Browsers hold every redirect to `form-action`."""
    policy = CONTENT_SECURITY_POLICY.replace("form-action 'self'", "form-action http: https:")
    return _with_headers(view, {"Content-Security-Policy": policy})


def _with_headers(view: View, headers: dict[str, str]) -> View:
    @wraps(view)
    def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        response = view(request, **kwargs)
        for name, value in headers.items():
            response.headers[name] = value
        return response

    return wrapper
