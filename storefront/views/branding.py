"""The logo and the accent's style sheet. Each address names its content, so browsers keep it."""

import re

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.cache import patch_cache_control
from django.views.decorators.http import require_safe

from shop import branding
from shop.values.colours import palette

YEAR_SECONDS = 365 * 24 * 3600


@require_safe
def colours(request: HttpRequest, accent: str) -> HttpResponse:
    """A file, because the pages' security policy allows no inline style."""
    if not re.fullmatch("[0-9a-f]{6}", accent):
        raise Http404
    shades = palette(f"#{accent}")
    css = (
        f":root {{ --brand: {shades.accent}; --on-brand: {shades.on_accent}; "
        f"--brand-ink: {shades.ink}; --brand-tint: {shades.tint}; }}\n"
    )
    return _for_good(HttpResponse(css, content_type="text/css"))


@require_safe
def logo(request: HttpRequest, digest: str) -> HttpResponse:
    """Old mail names an earlier logo, and gets today's."""
    known = branding.last_known().logo
    if not (found := known if known and known.digest == digest else branding.reread().logo):
        raise Http404
    response = HttpResponse(found.png, content_type="image/png")
    return _for_good(response) if found.digest == digest else response


def _for_good(response: HttpResponse) -> HttpResponse:
    patch_cache_control(response, public=True, max_age=YEAR_SECONDS, immutable=True)
    return response
