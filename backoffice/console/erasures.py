"""Finding one buyer, exporting their data, and erasing it."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.http import content_disposition_header

from backoffice.console.flows import SagaAdmin, story
from orders.api.customer_export import as_file, export
from orders.erasure import finding, starting
from orders.erasure.obstacles import obstacles
from orders.models import Erasure, Order
from promotions import contract as promotions
from shop.admin.operations import On, OperationForm, operation
from shop.admin.pages import render
from shop.errors import Invalid

ERASE, EXPORT = "orders.erase_customer", "orders.export_customer"


class BuyerForm(forms.Form):
    # In an input of type email, Chromium rewrites straße.example as strasse.example.
    email = forms.CharField(
        label="E-mail", max_length=254, widget=forms.TextInput({"size": 40, "inputmode": "email"})
    )

    def clean_email(self) -> str:
        try:
            finding.spellings(email := str(self.cleaned_data["email"]))
        except Invalid as error:
            raise forms.ValidationError(str(error)) from None
        return email


class EraseForm(BuyerForm, OperationForm):
    """It asks for no reason, which would be kept, and could name the buyer."""

    understood = forms.BooleanField(label="I understand that this cannot be undone")


@admin.register(Erasure)
class ErasureAdmin(SagaAdmin):
    list_display = ["__str__", "created_at", "actor", "order_count", "state", "situation"]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return _may_look_up(request) or super().has_view_permission(request, obj)

    def buttons(self, request: HttpRequest, obj: Any = None) -> list[tuple[str, str]]:
        """An erasure begins on the page that shows whom it would erase."""
        if obj is not None:
            return super().buttons(request, obj)
        return [("Export or erase a buyer", self.url("buyer"))] if _may_look_up(request) else []

    def get_urls(self) -> list[URLPattern]:
        return [self.route("buyer/", self.buyer_view, "buyer"), *super().get_urls()]

    def buyer_view(self, request: HttpRequest) -> HttpResponse:
        if not _may_look_up(request):
            raise PermissionDenied
        form = BuyerForm(request.GET if "email" in request.GET else None)
        page: dict[str, Any] = {"title": "A buyer's data", "opts": self.opts, "form": form}
        if form.is_valid():
            email = form.cleaned_data["email"]
            if "download" in request.GET:
                return _download(request, email)
            orders = finding.orders_of(email)
            accounts = promotions.accounts(finding.buyer_of(email, orders).aliases)
            page |= {"email": email, "orders": orders, "accounts": accounts}
            page["obstacles"] = obstacles(orders)
        return render(request, "admin/orders/erasure/buyer.html", page)

    @operation("Erase a buyer", permission=ERASE, on=On.NOTHING, form=EraseForm)
    def erase(self, nothing: None, *, email: str, understood: bool, actor: str) -> str:
        """Their name, addresses, e-mail and phone are removed from every order placed with this
        address, and from all that those orders left behind. They lose their cart, their loyalty
        points and their orders' links. Issued invoices, countries and amounts stay."""
        return starting.summary(starting.erase(email, actor=actor))


def _may_look_up(request: HttpRequest) -> bool:
    return request.user.has_perm(ERASE) or request.user.has_perm(EXPORT)


def _download(request: HttpRequest, email: str) -> HttpResponse:
    if not request.user.has_perm(EXPORT):
        raise PermissionDenied
    headers = {"Content-Disposition": content_disposition_header(True, "buyer.json")}
    return HttpResponse(as_file(export(email)), content_type="application/json", headers=headers)


def stories(request: HttpRequest, order: Order) -> list[dict[str, Any]]:
    """An erasure forgets which orders it covered. They keep the instant at which it began."""
    erasures = Erasure.objects.filter(created_at=order.erased_at) if order.erased_at else ()
    return [story(request, each) for each in erasures]
