"""The seller's page, the list of invoices, and the books."""

from dataclasses import asdict
from datetime import timedelta
from tempfile import TemporaryFile
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, reverse
from django.utils import timezone

from backoffice.books import files
from backoffice.books.totals import totals
from backoffice.console.books_menu import may_read_books
from backoffice.console.forms import ExportForm
from orders import books
from orders.models import Invoice, Seller
from shop import language
from shop.admin.base import LedgerAdmin, ShopAdmin
from shop.admin.pages import render
from shop.db import clock
from shop.values import addresses

ADDRESS = ("line1", "line2", "city", "region", "postal_code", "country")


class SellerForm(forms.ModelForm[Seller]):
    line1 = forms.CharField(label="Address", max_length=200)
    line2 = forms.CharField(label="Second line", max_length=200, required=False)
    city = forms.CharField(max_length=100, required=False)
    region = forms.CharField(label="State or region", max_length=100, required=False)
    postal_code = forms.CharField(max_length=20, required=False)
    country = forms.ChoiceField(
        choices=lambda: [("", "---------"), *addresses.country_names().items()]
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        stored = self.instance.address or {}
        self.initial |= {name: stored.get(name, "") for name in ADDRESS}  # type: ignore[operator]

    def clean(self) -> None:
        super().clean()
        if not self.cleaned_data.keys() >= set(ADDRESS):
            return
        typed = {name: self.cleaned_data[name] for name in ADDRESS}
        try:
            address = addresses.normalize(typed | {"name": "The seller"})
        except addresses.InvalidAddress as error:
            raise forms.ValidationError(dict(error.faults)) from None
        self.instance.address = asdict(address) | {"name": ""}


@admin.register(Seller)
class SellerAdmin(ShopAdmin[Seller]):
    form = SellerForm
    fields = ["name", *ADDRESS, "tax_id", "email"]
    list_display = ["name", "postal_address", "tax_id", "email"]

    @admin.display(description="address")
    def postal_address(self, seller: Seller) -> str:
        return ", ".join(addresses.lines(seller.address))

    def get_fields(self, request: HttpRequest, obj: Seller | None = None) -> Any:
        if obj is None or self.has_change_permission(request, obj):
            return super().get_fields(request, obj)
        return self.list_display

    def render_change_form(self, request: HttpRequest, context: Any, *args: Any, **kw: Any) -> Any:
        context["show_save_and_add_another"] = False
        context["subtitle"] = "Each order that is confirmed from now on is invoiced in this name."
        return super().render_change_form(request, context, *args, **kw)

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        """For the menu of every page, which is spared the query that adding needs."""
        allowed = {"change": self.has_change_permission, "view": self.has_view_permission}
        return {"add": False, "delete": False} | {
            name: may(request) for name, may in allowed.items()
        }

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.has_change_permission(request) and not Seller.objects.exists()

    def has_delete_permission(self, request: HttpRequest, obj: Seller | None = None) -> bool:
        """Orders would be confirmed without invoices again."""
        return False


@admin.register(Invoice)
class InvoiceAdmin(LedgerAdmin[Invoice]):
    list_display = ["number", "kind", "issued_on", "order_id", "billed", "total"]
    list_filter = ["kind"]
    search_fields = ["number"]
    search_help_text = "A whole invoice number, credit note number or order number."

    @admin.display(description="bill to")
    def billed(self, invoice: Invoice) -> str:
        return str(invoice.parties["bill_to"]["name"])

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Invoice], search_term: str
    ) -> tuple[QuerySet[Invoice], bool]:
        if (term := search_term.strip()).isdecimal() and len(term) < 18:
            return queryset.filter(order__number=int(term)), False
        return super().get_search_results(request, queryset, term.upper())

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if request.method == "GET" and self.has_view_permission(request) and not Seller.current():
            self.message_user(request, "Orders get invoices once you add the seller.", "warning")
        return super().changelist_view(request, {"title": "Invoices and credit notes"})

    def change_view(self, request: HttpRequest, object_id: str, *_: Any, **kw: Any) -> HttpResponse:
        if request.method == "POST":
            raise PermissionDenied
        invoice = self.found(request, object_id)
        back = reverse("admin:orders_order_change", args=[invoice.order.pk])
        page = {"invoice": invoice, "back": request.user.has_perm("orders.view_order") and back}
        with language.of_buyers():  # it is the buyer's document, whoever prints it
            return TemplateResponse(request, "storefront/invoice.html", page).render()

    # The books

    def buttons(self, request: HttpRequest, obj: Invoice | None = None) -> list[tuple[str, str]]:
        return [("Books", self.url("books"))] if may_read_books(request) else []

    def get_urls(self) -> list[URLPattern]:
        return [self.route("books/", self.books_view, "books"), *super().get_urls()]

    def books_view(self, request: HttpRequest) -> Any:
        if not may_read_books(request):
            raise PermissionDenied
        last = timezone.localdate(clock.now()).replace(day=1) - timedelta(days=1)
        form = ExportForm(request.GET or None, initial={"first": last.replace(day=1), "last": last})
        page = {"title": "Books", "form": form}
        if form.is_valid():
            first, last = form.cleaned_data["first"], form.cleaned_data["last"]
            if (format := request.GET.get("format", "")) in files.WRITERS:
                draft = TemporaryFile()  # noqa: SIM115  (whole or not at all; the reply closes it)
                files.export(draft, first, last, format=format)
                draft.seek(0)
                name = f"books-{first}-to-{last}.{format}"
                return FileResponse(draft, as_attachment=True, filename=name)
            page["rows"], page["sums"] = totals(books.entries(first, last))
        return render(request, "admin/orders/books.html", page)
