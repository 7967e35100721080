"""What a new shop has yet to set up. Each item is on the dashboard until done or waived."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from django.urls import reverse

from catalog import contract as catalog
from orders.models import Seller, Waiver
from shop.db.connections import OUTAGES
from shop.mail import alerts
from shop.values.addresses import country_names

COUNTRIES_NAMED = 8


@dataclass(frozen=True, slots=True)
class Item:
    name: str
    text: str
    action: str = ""
    page: str = ""
    permission: str = ""
    parts: Mapping[str, str] | None = None  # waived one by one, so that a new one is still news

    @property
    def url(self) -> str:
        return reverse(f"admin:{self.page}")

    @property
    def waivers(self) -> Mapping[str, str]:
        """In words, by key."""
        return self.parts or {self.name: self.text}


def remaining() -> list[Item]:
    waived = set(Waiver.objects.values_list("key", flat=True))
    found: list[Item] = []
    for check in CHECKS:
        with suppress(*OUTAGES):  # what cannot be read is not called missing
            found += check(waived)
    return [item for item in found if item.name not in waived]


def _shipping(waived: Collection[str]) -> Iterator[Item]:
    if not catalog.price_list(()).methods:
        text = "There is no shipping method, so a shop that takes real payments can ship nothing."
        add = ("catalog_shippingmethod_add", "catalog.add_shippingmethod")
        yield Item("shipping", text, "Add a method", *add)


def _tax(waived: Collection[str]) -> Iterator[Item]:
    taxed = catalog.taxed_countries()
    untaxed = {f"tax:{code}": str(country_names()[code]) for code in catalog.destinations() - taxed}
    names = {key: name for key, name in untaxed.items() if key not in waived}
    if taxed and names:
        listed = ", ".join(sorted(names.values())[:COUNTRIES_NAMED])
        if len(names) > COUNTRIES_NAMED:
            listed += f" and {len(names) - COUNTRIES_NAMED} more"
        text = f"Other countries have a tax rate, but orders bear no tax when they go to: {listed}."
        parts = {key: f"{name} has no tax rate." for key, name in names.items()}
        yield Item("tax", text, "Add a rate", "catalog_taxrate_add", "catalog.add_taxrate", parts)


def _mail(waived: Collection[str]) -> Iterator[Item]:
    if problem := alerts.missing_server():
        yield Item("mail", problem)
    if not alerts.recipients():
        text = "Alerts reach nobody: no active staff member who may retry orders has an address."
        yield Item("alerts", text, "Give one", "auth_user_changelist", "auth.change_user")


def _seller(waived: Collection[str]) -> Iterator[Item]:
    if not Seller.current():
        text = "There is no seller, so orders get no invoice."
        yield Item("seller", text, "Add the seller", "orders_seller_add", "orders.change_seller")


CHECKS: list[Callable[[Collection[str]], Iterator[Item]]] = [_shipping, _tax, _mail, _seller]
