"""Pages that staff write. Orders' pages link to them, so they are never switched off."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from orders.models import Page, TermsVersion
from shop.web import pages
from storefront.views import cart_size


@pages.public
@require_safe
def page(request: HttpRequest, slug: str) -> HttpResponse:
    published = Page.objects.filter(published=True).select_related("version")
    found = get_object_or_404(published, slug=slug)
    return _show(request, page=found, version=found.version)


@pages.public
@require_safe
def terms(request: HttpRequest, number: int) -> HttpResponse:
    """One version, as it was published."""
    version = get_object_or_404(TermsVersion, number=number)
    replaced = version != TermsVersion.in_force()
    return _show(request, page=version, version=version, replaced=replaced)


def _show(request: HttpRequest, **context: object) -> HttpResponse:
    context["cart_size"] = cart_size(request)
    return render(request, "storefront/page.html", context)
