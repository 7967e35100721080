"""The one-page checkout.

A sent form is always answered with a redirect. A page that came from a POST is one that Back
cannot return to, so what went wrong waits in the session for the GET that follows.
"""

from dataclasses import asdict, dataclass, field
from uuid import uuid4

from django.conf import settings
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


@dataclass(frozen=True, slots=True)
class Setback:
    """Why the form that was last sent made no order."""

    faults: dict[str, str] = field(default_factory=dict)
    problem: str = ""
    over_limit: bool = False


@pages.private
@require_http_methods(["GET", "HEAD", "POST"])
@for_visitor
def checkout(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    try:
        if request.method != "POST":
            return _page(visitor, visitor.details, Setback(**request.session.pop("setback", {})))
        form = CheckoutForm(request.POST, ships=anything_ships(visitor.cart.units))
        if "preview" in request.POST:
            # Saves nothing: a script sends this beside the real thing, whose session it would undo.
            return _page(visitor, form.typed, Setback())
        return _send(request, visitor, form)
    except Invalid:
        return redirect("storefront:cart")  # which says what is wrong, beside the means to fix it


def _page(visitor: Visitor, typed: dict[str, str], setback: Setback) -> HttpResponse:
    lines = rows(visitor)
    if any(row.short for row in lines):
        return redirect("storefront:cart")
    form = CheckoutForm(initial=typed, ships=anything_ships(visitor.cart.units))
    priced = _review(visitor, form)
    form.refuse(setback.faults)
    status = 429 if priced.throttled or setback.over_limit else 200
    context = {"form": form, "key": uuid4().hex, "review": priced, "rows": lines}
    context["minutes_to_pay"] = max(1, int(settings.SHOP_PAYMENT_WINDOW_SECONDS // 60))
    return show(visitor, "checkout", status=status, setback=setback, **context)


def _send(request: HttpRequest, visitor: Visitor, form: CheckoutForm) -> HttpResponse:
    seen = SeenForm(request.POST)
    seen.full_clean()
    key = seen.cleaned_data.get("key", uuid4()).hex
    if order := attempts.paid_with(visitor, key):
        return _on_to(order)
    if visitor.cart.items:
        visitor.details |= form.typed
    if "update" in request.POST:  # a new total does not need a finished address
        return redirect("storefront:cart" if request.POST["update"] == "cart" else request.path)
    priced = _review(visitor, form)
    setback = Setback(faults={name: str(errors[0]) for name, errors in form.errors.items()})
    if not setback.faults:
        try:
            _require_seen(priced, seen)
            purchase = form.purchase(
                visitor.cart.items, priced.quote, seen.cleaned_data["terms_version"]
            )
            return _on_to(attempts.attempt(visitor, purchase, form_key=key))
        except Rejected as error:
            setback = Setback({}, error.for_buyers, isinstance(error, limits.OverLimit))
    request.session["setback"] = asdict(setback)
    return redirect(request.path)


def _review(visitor: Visitor, form: CheckoutForm) -> Review:
    """Raises Invalid if it is the cart that cannot be bought."""
    if not visitor.cart.items:
        raise Invalid(_("Your cart is empty."))
    require_within_limits(visitor.cart.units)
    priced = limits.review_unless_guessing(visitor, form.basket(visitor.cart.items))
    form.refuse(priced.refused)
    return priced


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
