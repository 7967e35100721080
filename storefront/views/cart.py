"""Filling the cart."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from catalog import contract as catalog
from orders.pricing import Basket
from orders.quoting import quote
from shop.errors import Invalid
from shop.web import pages
from storefront.cart import require_within_limits
from storefront.forms import LineForm
from storefront.review import rows
from storefront.views import for_visitor, show
from storefront.visitors import Visitor


@pages.private
@require_safe
@for_visitor
def cart(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    lines = rows(visitor)
    if withdrawn := visitor.cart.units.keys() - {row.product.offer.sku for row in lines}:
        visitor.cart.take_out({sku: visitor.cart.units[sku] for sku in withdrawn})
        names = ", ".join(sorted(withdrawn))
        messages.warning(request, _("No longer on sale, so taken out of your cart: %s.") % names)
    try:
        require_within_limits(visitor.cart.units)
        quoted = quote(Basket(items=visitor.cart.items)) if lines else None
    except Invalid as error:
        return show(visitor, "cart", rows=lines, problem=error)
    return show(visitor, "cart", rows=lines, quote=quoted)


@pages.private
@require_POST
@for_visitor
def change(request: HttpRequest, visitor: Visitor, *, adding: bool) -> HttpResponse:
    try:
        sku, quantity = _line(request)
        (visitor.cart.add if adding else visitor.cart.set)(sku, quantity)
    except Invalid as error:
        messages.error(request, str(error))
    return redirect("storefront:cart")


def _line(request: HttpRequest) -> tuple[str, int]:
    form = LineForm(request.POST)
    if "quantity" in form.errors:
        raise Invalid(_("Quantity: %s") % form.errors["quantity"][0])
    sku, quantity = form.cleaned_data.get("sku", ""), form.cleaned_data["quantity"]
    if quantity and not catalog.offers([sku]):
        raise Invalid(_("That product is not on sale."))
    return sku, quantity
