"""Tags that need no request, since error pages are rendered without one."""

import zlib
from typing import Any

from django import template
from django.conf import settings
from django.contrib.staticfiles import finders
from django.templatetags.static import static
from django.utils.translation import gettext as _

from catalog.contract import Offer, Picture, Tile, ways_of_taxing
from orders import receipt
from orders.models import Order, TermsVersion
from orders.pricing import Quote
from shop import branding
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


@register.simple_tag(takes_context=True)
def shop_look(context: Any) -> branding.Look:
    """An error page, which Django knows by its status, asks no database."""
    return branding.last_known() if context.template_name[:3].isdigit() else branding.current()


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


@register.inclusion_tag("storefront/parts/totals.html")
def totals(of: Order | Quote, *, complete: bool = True) -> dict[str, Any]:
    """Until there is an address, it also says what is still to come."""
    if complete:
        return {"rows": receipt.rows(of)}
    taxing = ways_of_taxing()
    to_come = {
        (True, True): receipt.Row(_("Shipping and tax"), _("Once we have your address")),
        (True, False): receipt.Row(_("Shipping"), _("Once we have your address")),
        (False, True): receipt.Row(_("Tax"), _("Once we have your country")),
    }
    return {
        "rows": receipt.rows(of, complete=False),
        "to_come": to_come.get((of.ships, "added" in taxing)),
        "tax_is_included": taxing == {"included"},
    }


def _demo_drawing(sku: str) -> str:
    """The sizes of one colour share theirs."""
    path = f"storefront/demo/{sku.rpartition('-')[0] or sku}.svg"
    return static(path) if settings.SHOP_DEMO and finders.find(path) else ""
