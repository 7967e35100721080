"""The sandbox's hosted page, where a buyer chooses what their pretend bank will say."""

from contextlib import suppress
from urllib.parse import urlsplit

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from payments.gateway import NoSuchPayment, State
from payments.gateway_events import announce_update
from payments.sandbox import ledger
from payments.sandbox.models import SandboxPayment
from shop.db.connections import OUTAGES
from shop.web import pages

CHOICES = {"pay": State.PAID, "decline": State.DECLINED, "debit": State.PROCESSING}


@pages.leading_away
@pages.private
@require_http_methods(["GET", "HEAD", "POST"])
def hosted_page(request: HttpRequest, reference: str) -> HttpResponse:
    try:
        payment = ledger.get(reference)
    except NoSuchPayment:
        raise Http404 from None
    # The shop is this same site, under whichever name the buyer reached it.
    back = urlsplit(payment.return_url).path
    if request.method == "POST":
        _decide(payment, request.POST.get("choice", ""))
        return redirect(back)
    context = {
        "payment": payment,
        "back": back,
        "payable": payment.state == State.NEEDS_BUYER,
        "challenged": payment.verdict == State.NEEDS_BUYER or "authenticate" in request.GET,
    }
    return render(request, "sandbox/pay.html", context)


def _decide(payment: SandboxPayment, choice: str) -> None:
    """A payment that is already decided, or that the shop has cancelled, stays as it is."""
    if choice not in CHOICES:
        raise BadRequest("The choice must be pay, debit or decline.")
    state = State.DECLINED if payment.verdict == State.DECLINED else CHOICES[choice]
    if ledger.move(payment.pk, [State.NEEDS_BUYER], state):
        with suppress(*OUTAGES):  # a lost webhook, which the shop makes up for by asking
            announce_update([payment.order_id])
