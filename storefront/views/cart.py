"""Filling the cart."""

from collections.abc import Mapping

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from catalog import contract as catalog
from orders.pricing import Basket, Item
from orders.quoting import quote
from shop.errors import Invalid
from shop.web import pages
from storefront.cart import require_within_limits
from storefront.forms import LineForm
from storefront.review import rows
from storefront.views import for_visitor, form_of, show
from storefront.visitors import Visitor


@pages.private
@require_safe
@for_visitor
def cart(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    lines = rows(visitor)
    if withdrawn := visitor.cart.units.keys() - {row.product.offer.sku for row in lines}:
        visitor.cart.take_out({sku: visitor.cart.units[sku] for sku in withdrawn})
        names = ", ".join(catalog.labels(withdrawn)) or _("a product")
        messages.warning(request, _("No longer on sale, so taken out of your cart: %s.") % names)
    items = tuple(Item(r.product.offer.sku, r.quantity) for r in lines if not r.product.sold_out)
    try:
        require_within_limits(visitor.cart.units)
        quoted = quote(Basket(items=items)) if items else None
    except Invalid as error:
        return show(visitor, "cart", rows=lines, problem=error.for_buyers)
    short = [row for row in lines if row.short]
    return show(visitor, "cart", rows=lines, quote=quoted, short=short)


@pages.private
@form_of("storefront:cart")
@for_visitor
def add(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    typed = {request.POST.get("sku", ""): request.POST.get("quantity", "")}
    try:
        visitor.cart.add(_units(typed))
    except Invalid as error:
        messages.error(request, error.for_buyers)
    return redirect("storefront:cart")


@pages.private
@form_of("storefront:cart")
@for_visitor
def update(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    """Whichever button was pressed, every quantity that was typed is kept."""
    try:
        visitor.cart.set(_units(_edited(request.POST)))
    except Invalid as error:
        messages.error(request, error.for_buyers)
        return redirect("storefront:cart")
    return redirect("storefront:checkout" if "checkout" in request.POST else "storefront:cart")


def _edited(sent: QueryDict) -> dict[str, str]:
    """Not the lines that were left as shown, which another tab may have changed since."""
    typed = zip(sent.getlist("sku"), sent.getlist("quantity"), strict=False)
    shown = set(sent.getlist("shown"))
    edited = {sku: quantity for sku, quantity in typed if f"{quantity} {sku}" not in shown}
    return edited | dict.fromkeys(sent.getlist("remove"), "0")


def _units(typed: Mapping[str, str]) -> dict[str, int]:
    units = {}
    for sku, quantity in typed.items():
        form = LineForm({"sku": sku, "quantity": quantity})
        if "quantity" in form.errors:
            raise Invalid(_("Quantity: %s") % form.errors["quantity"][0])
        units[form.cleaned_data.get("sku", "")] = form.cleaned_data["quantity"]
    wanted = {sku for sku, quantity in units.items() if quantity}
    if wanted and wanted - catalog.price_list(wanted).products.keys():
        raise Invalid(_("That product is not on sale."))
    return units
