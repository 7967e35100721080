"""What the storefront's views share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from shop.web.pages import View
from storefront.visitors import Visitor


def for_visitor(view: View) -> View:
    """Gives the view its visitor. In an API-only shop there is no such page."""

    @wraps(view)
    def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        if not settings.SHOP_STOREFRONT:
            raise Http404
        visitor = Visitor(request)
        response = view(request, visitor, **kwargs)
        visitor.remember(response)
        return response

    return wrapper


def form_of(page: str) -> Callable[[View], View]:
    """For the address that a page's form is sent to. Whoever only opens it is led to that page."""

    def decorate(view: View) -> View:
        sent: View = require_POST(view)

        @wraps(view)
        def wrapper(request: HttpRequest, **kwargs: Any) -> HttpResponse:
            if request.method in ("GET", "HEAD"):
                return redirect(reverse(page, kwargs=kwargs))
            return sent(request, **kwargs)

        return wrapper

    return decorate


def cart_size(request: HttpRequest) -> int:
    """For a page that an API-only shop has too."""
    return Visitor(request).cart.size if settings.SHOP_STOREFRONT else 0


def show(visitor: Visitor, template: str, *, status: int = 200, **context: Any) -> HttpResponse:
    context["cart_size"] = visitor.cart.size
    return render(visitor.request, f"storefront/{template}.html", context, status=status)
