"""Looking around."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from catalog import contract as catalog
from shop.web import pages
from storefront.availability import stocked, stocked_tiles
from storefront.pickers import pickers
from storefront.views import for_visitor, show
from storefront.visitors import Visitor

MAX_SEARCH_LENGTH = 100


@pages.public
@require_safe
@for_visitor
def catalogue(request: HttpRequest, visitor: Visitor, category: str = "") -> HttpResponse:
    search = "" if category else request.GET.get("q", "").strip()[:MAX_SEARCH_LENGTH]
    menu = None if search else catalog.menu(category)
    if category and not menu:
        raise Http404
    page = catalog.browse(search=search, category=category, page=request.GET.get("page", 1))
    products = stocked_tiles(page.tiles, visitor)
    chosen = menu.trail[-1] if menu and menu.trail else None
    context = {"search": search, "menu": menu, "category": chosen, "products": products}
    return show(visitor, "catalogue", page=page, **context)  # type: ignore[arg-type]


@pages.public
@require_safe
@for_visitor
def product(request: HttpRequest, visitor: Visitor, sku: str) -> HttpResponse:
    return _article(visitor, catalog.article_of(sku), sku)


@pages.public
@require_safe
@for_visitor
def group(request: HttpRequest, visitor: Visitor, handle: str) -> HttpResponse:
    return _article(visitor, catalog.article(handle))


def _article(visitor: Visitor, article: catalog.Article | None, sku: str = "") -> HttpResponse:
    """With this variant chosen, or else the first that can be bought."""
    if not article:
        raise Http404
    variants = stocked(article.offers, visitor)
    chosen = min(variants, key=lambda variant: (variant.offer.sku != sku, variant.sold_out))
    offer, limit = chosen.offer, settings.SHOP_CHECKOUT_UNITS
    descriptions = [
        each for each in (offer.description, article.description) if each and each.source
    ]
    return show(
        visitor,
        "product",
        article=article,
        product=chosen,
        pickers=pickers(variants, chosen),
        descriptions=list(dict.fromkeys(descriptions)),
        trail=catalog.trail(offer.categories[0]) if offer.categories else (),
        most=min(chosen.available or limit, limit),
    )
