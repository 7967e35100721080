"""Tags that need no request, since error pages are rendered without one."""

import zlib
from typing import Any

from django import template
from django.conf import settings
from django.contrib.staticfiles import finders
from django.templatetags.static import static

from catalog.contract import Offer, Picture, Tile
from orders.models import TermsVersion
from storefront import footer

register = template.Library()

TINTS, MOTIFS = 8, 5  # as many as the style sheet and the template have


@register.simple_tag
def storefront_is_on() -> bool:
    return bool(settings.SHOP_STOREFRONT)


@register.simple_tag
def payments_are_pretend() -> bool:
    return bool(settings.SHOP_PAYMENTS == "sandbox")


@register.inclusion_tag("storefront/parts/footer.html")
def imprint() -> dict[str, Any]:
    return {"footer": footer.footer()}


@register.simple_tag
def terms_in_force() -> TermsVersion | None:
    return TermsVersion.in_force()


@register.filter
def sized(image: Picture, size: str) -> str:
    return image.url(size)


@register.inclusion_tag("storefront/parts/picture.html")
def picture(shown: Offer | Tile) -> dict[str, Any]:
    """Its first image, small, or else a design that is always the same for its SKU."""
    if shown.picture:
        return {"url": shown.picture.url("tile"), "alt": shown.picture.alt}
    motif, tint = divmod(zlib.crc32(shown.sku.encode()) % (TINTS * MOTIFS), TINTS)
    initials = "".join([word[0] for word in shown.name.split() if word[0].isalpha()][:2])
    url = _demo_drawing(shown.sku)
    return {"url": url, "tint": tint, "motif": motif, "initials": initials.upper()}


def _demo_drawing(sku: str) -> str:
    """The sizes of one colour share theirs."""
    path = f"storefront/demo/{sku.rpartition('-')[0] or sku}.svg"
    return static(path) if settings.SHOP_DEMO and finders.find(path) else ""
