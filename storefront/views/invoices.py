"""An invoice or a credit note. Like an order's page, it is never switched off."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe

from orders.models import Invoice
from shop.web import pages


@pages.private
@require_safe
def invoice(request: HttpRequest, number: str, secret: str) -> HttpResponse:
    found = (
        Invoice.objects.select_related("order").filter(number=number, order__erased_at=None).first()
    )
    if found is None or not constant_time_compare(found.secret, secret):
        raise Http404
    return render(request, "storefront/invoice.html", {"invoice": found})
