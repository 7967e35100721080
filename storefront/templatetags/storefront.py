"""Tags that need no request, since error pages are rendered without one."""

import zlib
from typing import Any

from django import template
from django.conf import settings
from django.contrib.staticfiles import finders
from django.templatetags.static import static

from catalog.contract import Offer

register = template.Library()

TINTS, MOTIFS = 8, 5  # as many as the style sheet and the template have


@register.simple_tag
def storefront_is_on() -> bool:
    return bool(settings.SHOP_STOREFRONT)


@register.simple_tag
def payments_are_pretend() -> bool:
    return bool(settings.SHOP_PAYMENTS == "sandbox")


@register.inclusion_tag("storefront/parts/picture.html")
def picture(offer: Offer) -> dict[str, Any]:
    """The product's image or, without one, a design that is always the same for its SKU."""
    motif, tint = divmod(zlib.crc32(offer.sku.encode()) % (TINTS * MOTIFS), TINTS)
    initials = "".join([word[0] for word in offer.name.split() if word[0].isalpha()][:2])
    url = offer.image_url or _demo_drawing(offer.sku)
    return {"url": url, "tint": tint, "motif": motif, "initials": initials.upper()}


def _demo_drawing(sku: str) -> str:
    path = f"storefront/demo/{sku}.svg"
    return static(path) if settings.SHOP_DEMO and finders.find(path) else ""
