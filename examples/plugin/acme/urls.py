"""Served under /plugins/acme/. A real provider's webhook would go here."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path

from acme.models import Sale
from payments.contract import State, report


def agree(request: HttpRequest, reference: str) -> HttpResponse:
    sale = get_object_or_404(Sale, pk=reference)
    if request.method != "POST":
        return render(request, "acme/agree.html", {"sale": sale})
    Sale.objects.filter(pk=reference, state=State.NEEDS_BUYER).update(state=State.PAID)
    report("acme", reference, event_id=f"agreed:{reference}")
    return redirect(sale.return_url)


urlpatterns = [path("<slug:reference>/", agree)]
