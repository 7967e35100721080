"""Looking around."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import patch_cache_control
from django.views import static
from django.views.decorators.http import require_safe

from catalog import contract as catalog
from shop.web import pages
from storefront.availability import stocked
from storefront.views import for_visitor, show
from storefront.visitors import Visitor

MAX_SEARCH_LENGTH = 100
IMAGE_CACHE_SECONDS = 24 * 3600
PICTURES = (".avif", ".bmp", ".gif", ".jfif", ".jpeg", ".jpg", ".png", ".webp")  # no script in any


@pages.public
@require_safe
@for_visitor
def catalogue(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    search = request.GET.get("q", "").strip()[:MAX_SEARCH_LENGTH]
    page = catalog.browse(search=search, page=request.GET.get("page", 1))
    products = stocked(page.offers, visitor)
    return show(visitor, "catalogue", search=search, page=page, products=products)


@pages.public
@require_safe
@for_visitor
def product(request: HttpRequest, visitor: Visitor, sku: str) -> HttpResponse:
    for found in stocked(catalog.offers([sku]).values(), visitor):
        most = min(found.available or settings.SHOP_CHECKOUT_UNITS, settings.SHOP_CHECKOUT_UNITS)
        return show(visitor, "product", product=found, most=most)
    raise Http404


@require_safe
def image(request: HttpRequest, name: str) -> HttpResponseBase:
    """Only pictures, and only products': the media folder may hold other uploads."""
    if not name.lower().endswith(PICTURES):
        raise Http404
    try:
        response = static.serve(request, name, document_root=f"{settings.MEDIA_ROOT}/products")
    except OSError:  # a name too long for the file system
        raise Http404 from None
    response.headers["Content-Security-Policy"] = "default-src 'none'; sandbox"
    patch_cache_control(response, public=True, max_age=IMAGE_CACHE_SECONDS)
    return response
