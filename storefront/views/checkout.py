"""The one-page checkout."""

from uuid import uuid4

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from orders import terms
from orders.models import Order
from orders.placing import TotalChanged
from shop.errors import Invalid, Rejected
from shop.values import money
from shop.web import pages
from storefront import attempts, limits
from storefront.cart import require_within_limits
from storefront.forms import CheckoutForm, SeenForm
from storefront.review import Review, anything_ships, rows
from storefront.views import for_visitor, show
from storefront.visitors import Visitor


@pages.private
@require_http_methods(["GET", "HEAD", "POST"])
@for_visitor
def checkout(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    seen = SeenForm(request.POST)
    seen.full_clean()
    key = seen.cleaned_data.get("key", uuid4()).hex
    if request.method == "POST" and (order := attempts.paid_with(visitor, key)):
        return _on_to(order)
    if not visitor.cart.items:
        return redirect("storefront:cart")
    form = _form(request, visitor)
    try:
        require_within_limits(visitor.cart.units)
        priced = limits.review_unless_guessing(visitor, form.basket(visitor.cart.items))
    except Invalid:
        return redirect("storefront:cart")  # which says what is wrong, beside the means to fix it
    form.refuse(priced.refused)
    problem = None
    if form.is_bound and not form.errors:
        try:
            _require_seen(priced, seen)
            purchase = form.purchase(
                visitor.cart.items, priced.quote, seen.cleaned_data["terms_version"]
            )
            return _on_to(attempts.attempt(visitor, purchase, form_key=key))
        except Rejected as error:
            problem = error
    status = 429 if priced.throttled or isinstance(problem, limits.OverLimit) else 200
    context = {"form": form, "key": key, "review": priced, "rows": rows(visitor)}
    return show(visitor, "checkout", status=status, problem=problem, **context)


def _form(request: HttpRequest, visitor: Visitor) -> CheckoutForm:
    """Bound only when the buyer asks to pay: a new total does not need a finished address."""
    ships = anything_ships(visitor.cart.units)
    if request.method != "POST":
        return CheckoutForm(initial=visitor.details, ships=ships)
    sent = CheckoutForm(request.POST, ships=ships)
    if "update" in request.POST:
        # Saves nothing: a script sends this beside the real thing, whose session it would undo.
        return CheckoutForm(initial=sent.typed, ships=ships)
    visitor.details |= sent.typed
    return sent


def _require_seen(priced: Review, seen: SeenForm) -> None:
    total = money.display(priced.quote.total, priced.quote.currency)
    if not seen.is_valid() or seen.cleaned_data["contents"] != priced.contents:
        words = _("Your cart has changed, and the total is now %s. Check it, then continue.")
        raise TotalChanged(words % total)
    if seen.cleaned_data["total"] != priced.quote.total:
        raise TotalChanged(_("The total is now %s. Check the summary, then continue.") % total)
    terms.require_shown(seen.cleaned_data["terms_version"])


def _on_to(order: Order) -> HttpResponse:
    return redirect("storefront:pay", id=order.id, secret=order.secret)
