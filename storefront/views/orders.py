"""A buyer's orders. E-mails and gateways link to an order's page, so it is never switched off."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from orders import cancelling, onward, reasons
from orders.models import Order
from orders.placing import placed_by
from orders.returns.limits import Limits
from orders.waiting import wait_for
from shop.db import bulk
from shop.errors import Conflict
from shop.web import pages
from storefront import limits, progress, returns
from storefront.attempts import PATIENCE_SECONDS, ask_gateway, once_acted_on
from storefront.views import cart_size, for_visitor, form_of, show
from storefront.visitors import Visitor

PAGE_SIZE = 20


@pages.private
@require_safe
@for_visitor
def mine(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    newest_first = placed_by(visitor.caller).order_by("-number")
    page = Paginator(newest_first, PAGE_SIZE).get_page(request.GET.get("page"))
    listed = [(order, progress.progress(order)) for order in page]
    return show(visitor, "orders", page=page, orders=listed)


@pages.private
@require_safe
def order(request: HttpRequest, id: UUID, secret: str) -> HttpResponse:
    """Also where the gateway sends the buyer, paid or not. What it adds to the URL is unread."""
    return _show(request, _after_asking_gateway(_find(id, secret)))


@pages.private
@require_safe
def go_onward(request: HttpRequest, id: UUID, secret: str) -> HttpResponse:
    """From the gateway to the caller's own site, which is told nothing but the order's id."""
    order = _find(id, secret)
    if not order.return_url:
        return _back_to(order)
    return redirect(onward.naming(_after_asking_gateway(order).id, order.return_url))


@pages.private
@require_safe
def latest(request: HttpRequest, id: UUID, secret: str) -> HttpResponse:
    """The same page for a script that polls, which must not prompt a call to the gateway."""
    return _show(request, _find(id, secret))


@pages.private
@require_safe
def pay(request: HttpRequest, id: UUID, secret: str) -> HttpResponse:
    """On to the gateway's page, once the stock is reserved."""
    order = wait_for(_find(id, secret), PATIENCE_SECONDS)
    if not order.action_url or order.cancel_requested:
        return _back_to(order)
    if order.action_url.startswith(request.build_absolute_uri("/")):
        return redirect(order.action_url)
    # A redirect would still be part of the form's submission, which may not leave this site.
    response = render(request, "storefront/to_gateway.html", {"order": order})
    response.headers["Refresh"] = f"0; url={order.action_url}"
    return response


@pages.private
@form_of("storefront:order")
def cancel(request: HttpRequest, id: UUID, secret: str) -> HttpResponse:
    order = _find(id, secret)
    try:
        cancelling.cancel(order, actor="buyer")
    except Conflict:
        why = _("The order is complete, so it is too late to cancel.")
        if order.ships:
            why = _("The parcel has already left, so it is too late to cancel.")
        messages.error(request, why)
    else:
        once_acted_on(order)
    return _back_to(order)


@pages.private
@form_of("storefront:order")
def ask_to_return(request: HttpRequest, id: UUID, secret: str) -> HttpResponse:
    order = _find(id, secret)
    form = returns.RequestForm(request.POST, limits=Limits(order))
    if form.is_valid() and form.send():
        messages.success(request, _("We have your request for a return."))
        return _back_to(order)
    return _show(request, _find(id, secret), form, status=400)


def _find(id: UUID, secret: str) -> Order:
    for order in bulk.fetch(Order, [id], by="id"):
        if constant_time_compare(order.secret, secret):
            return order
    raise Http404


def _after_asking_gateway(order: Order) -> Order:
    return ask_gateway(order) if order.action_url and limits.may_prompt_gateway(order) else order


def _back_to(order: Order) -> HttpResponse:
    return redirect("storefront:order", id=order.id, secret=order.secret)


def _show(
    request: HttpRequest, order: Order, form: returns.RequestForm | None = None, status: int = 200
) -> HttpResponse:
    context = {
        "order": order,
        "milestones": progress.milestones(order),
        "about_the_money": progress.about_the_money(order),
        "remedy": reasons.of(order).remedy,
        "minutes_to_pay": progress.minutes_to_pay(order),
        "can_cancel": progress.can_cancel(order),
        "cart_size": cart_size(request),
    }
    context |= returns.context(order, progress.progress(order), form)
    return render(request, "storefront/order.html", context, status=status)
