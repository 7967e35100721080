"""What a buyer types."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from typing import Any

from babel.numbers import get_decimal_symbol
from django import forms
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from catalog import contract as catalog
from orders.models import MAX_TAX_ID_LENGTH
from orders.placing import Purchase, require_enough
from orders.pricing import MAX_UNITS, Basket, Item, Quote
from orders.quoting import require_taxable
from shop import language
from shop.values import addresses, numbers
from shop.values.number_fields import Typed
from shop.values.skus import MAX_SKU_LENGTH
from storefront.widgets import CountryField, TextInput

ADDRESS = [field.name for field in fields(addresses.Address)]
FOR_A_PARCEL = ("name", "line1", "line2", "city", "postal_code", "shipping_method")


class QuantityField(Typed, forms.IntegerField):
    """As the shop's language writes numbers: 1,000 in English is 1.000 in German."""

    def read(self, text: str) -> int:
        mark = "," if get_decimal_symbol(language.locale()) == "," else "."
        with suppress(ValueError):
            count = numbers.signed(text, numbers.Notation((), decimal=mark, delimiter="").count)
            if count == count.to_integral_value():
                return int(count)
        raise ValueError(self.error_messages["invalid"])


class LineForm(forms.Form):
    sku = forms.CharField(max_length=MAX_SKU_LENGTH)
    quantity = QuantityField(min_value=0, max_value=MAX_UNITS)


def _text(label: StrOrPromise, length: int, autocomplete: str, **options: Any) -> forms.CharField:
    widget = TextInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, max_length=length, widget=widget, **options)


def _billing(label: StrOrPromise, length: int, autocomplete: str) -> forms.CharField:
    return _text(label, length, f"billing {autocomplete}", required=False)


class CheckoutForm(forms.Form):
    """Which of city, region and postcode are needed depends on the country."""

    email = forms.EmailField(
        label=_("Email"),
        max_length=254,
        help_text=_("For your receipt and the link to your order."),
        # In an input of type email, Chromium rewrites straße.example as strasse.example.
        widget=TextInput(
            {
                "autocomplete": "email",
                "inputmode": "email",
                "autocapitalize": "none",
                "spellcheck": "false",
            }
        ),
    )
    country = CountryField(
        label=_("Country"), blank=_("Choose a country"), autocomplete="shipping country"
    )
    name = _text(_("Full name"), 200, "shipping name")
    line1 = _text(_("Address"), 200, "shipping address-line1")
    line2 = _text(_("Apartment or suite (optional)"), 200, "shipping address-line2", required=False)
    city = _text(_("City"), 100, "shipping address-level2", required=False)
    region = _text(_("State or region"), 100, "shipping address-level1", required=False)
    postal_code = _text(_("Postal code"), 20, "shipping postal-code", required=False)
    shipping_method = forms.CharField(label=_("Delivery"), max_length=64, required=False)
    coupon = _text(_("Coupon code"), 64, "off", required=False)

    # The page has the rest only while this box is ticked.
    billing = forms.CharField(label=_("Billing details"), max_length=2, required=False)
    billing_country = CountryField(
        label=_("Billing country"),
        required=False,
        blank=_("The same country"),
        autocomplete="billing country",
    )
    billing_name = _billing(_("Name or company"), 200, "name")
    billing_line1 = _billing(_("Billing address"), 200, "address-line1")
    billing_line2 = _billing(_("Second line (optional)"), 200, "address-line2")
    billing_city = _billing(_("Billing city"), 100, "address-level2")
    billing_region = _billing(_("Billing region"), 100, "address-level1")
    billing_postal_code = _billing(_("Billing postal code"), 20, "postal-code")
    tax_id = _text(_("Tax number (optional)"), MAX_TAX_ID_LENGTH, "off", required=False)

    def __init__(
        self, data: Mapping[str, Any] | None = None, *, ships: bool, **options: Any
    ) -> None:
        super().__init__(data, label_suffix="", **options)
        self.ships = ships
        if not ships:
            self.fields = {n: field for n, field in self.fields.items() if n not in FOR_A_PARCEL}
        self.fields["region"].widget.attrs["list"] = "regions"
        self.fields["billing_region"].widget.attrs["list"] = "billing-regions"
        served = catalog.destinations() if ships else ()
        countries = {c: name for c, name in addresses.country_names().items() if c in served}
        if len(countries) == 1:
            self.initial = {"country": next(iter(countries)), **self.initial}
        self.fields["country"].widget.offered = countries
        country = self["country"].value()
        if country in addresses.country_names() and not addresses.needs_region(country):
            self.fields["region"].label = _("State or region (optional)")

    def clean(self) -> None:
        if "country" in self.cleaned_data:
            try:
                typed = {name: self.cleaned_data.get(name, "") for name in ADDRESS}
                self.address = addresses.normalize(typed, partial=not self.ships)
                require_taxable(self.address.country, self.address.region)
                require_enough(self.address, ships=self.ships)
            except addresses.InvalidAddress as error:
                self.refuse(error.faults)
        self.for_the_invoice = self._clean_billing() if self.cleaned_data.get("billing") else {}

    def _clean_billing(self) -> dict[str, Any]:
        """A whole address, a tax number, or both."""
        typed = {name: self.cleaned_data.get(f"billing_{name}", "") for name in ADDRESS}
        given = {"tax_id": self.cleaned_data.get("tax_id", "")}
        country = typed["country"] or self.cleaned_data.get("country")
        if not country or (given["tax_id"] and not any(typed.values())):
            return given
        try:
            return given | {"billing_address": addresses.normalize(typed | {"country": country})}
        except addresses.InvalidAddress as error:
            self.refuse({f"billing_{name}": why for name, why in error.faults.items()})
            return given

    def refuse(self, faults: Mapping[str, str]) -> None:
        """Show these beside their fields, also on a form that has not been sent."""
        for name, why in faults.items():
            self.errors.setdefault(name, self.error_class([why], field_id=self[name].auto_id))

    @property
    def typed(self) -> dict[str, str]:
        """Right or wrong, but never more than the field takes."""
        typed = {
            name: (self[name].value() or "").replace("\x00", "")[: getattr(field, "max_length", 2)]
            for name, field in self.fields.items()
        }
        # A method that the page ticked by itself was only the cheapest for the address so far.
        if not self.ships or typed["shipping_method"] == self.data.get("suggested_method"):
            typed["shipping_method"] = ""
        return typed

    @property
    def regions(self) -> dict[str, list[str]]:
        """What each field for a region suggests, by the id of its list."""
        country, known = self["country"].value(), addresses.country_names()
        lists = {"regions": country, "billing-regions": self["billing_country"].value() or country}
        return {id: addresses.region_names(c) if c in known else [] for id, c in lists.items()}

    def basket(self, items: tuple[Item, ...]) -> Basket:
        """As much as can be priced so far."""
        typed = {name: text.strip() for name, text in self.typed.items()}
        country = typed["country"] if typed["country"] in addresses.country_names() else ""
        return Basket(
            items=items,
            country=country,
            region=country and addresses.region_code(country, typed["region"]),
            shipping_method=country and typed["shipping_method"],
            coupon=typed["coupon"],
            email=typed["email"],
        )

    def purchase(self, items: tuple[Item, ...], quote: Quote, terms: int | None) -> Purchase:
        """For a valid form. The method and coupon are as pricing spells them."""
        return Purchase(
            items=items,
            email=self.cleaned_data["email"],
            address=self.address,
            shipping_method=quote.shipping_method,
            coupon=quote.coupon,
            expected_total=quote.total,
            terms_version=terms,
            **self.for_the_invoice,
        )


class SeenForm(forms.Form):
    """The checkout's hidden fields: its idempotency key, and what the buyer was shown."""

    key = forms.UUIDField()
    total = forms.IntegerField()
    contents = forms.CharField()
    terms_version = forms.IntegerField(required=False)
