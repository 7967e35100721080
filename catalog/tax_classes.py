"""A tax class is a word that products and rates share, so a slip in either would be taxed wrongly.

Where a place gives a class no rate of its own, the standard rate applies. That is right for a class
that has one elsewhere, and suspect for a class that has one nowhere.
"""

from difflib import get_close_matches
from uuid import NAMESPACE_OID, uuid5

from django.core.exceptions import ValidationError
from django.db.models import Count
from django.db.models.functions import Lower

from catalog.models import STANDARD_TAX_CLASS, Product, TaxRate
from shop.models import Alert

UNTAXED = ("zero", "exempt")  # unless a rate says otherwise
USUAL = (STANDARD_TAX_CLASS, "reduced", *UNTAXED)


def known() -> list[str]:
    return [*USUAL, *sorted(_rated().difference(USUAL))]


def validate(name: str) -> None:
    """A new class may come before its rate, unless it looks like a slip for another."""
    name = name.lower()
    if name in USUAL or name in (others := known()):
        return
    if meant := get_close_matches(name, others, n=1, cutoff=0.8):
        raise ValidationError(
            f"No tax rate has the class {name}. Did you mean {meant[0]}? If not, add it to a rate."
        )


def warnings() -> dict[str, str]:
    """By class, for those that products on sale have and no rate names."""
    if not TaxRate.objects.exists():
        return {}
    products = Product.objects.filter(active=True).values_list(Lower("tax_class"))
    settled = {STANDARD_TAX_CLASS, *UNTAXED, *_rated()}
    return {
        name: f"No tax rate names the class “{name}”, so its products ({count:,}) are taxed at the "
        "standard rate everywhere. Give the class a rate, or correct those products."
        for name, count in products.annotate(count=Count("*"))
        if name not in settled
    }


def alert() -> None:
    """Once for each class."""
    found = {uuid5(NAMESPACE_OID, f"tax class {name}"): text for name, text in warnings().items()}
    new = [id for id in found if not Alert.objects.filter(event_id=id).exists()]
    Alert.about("tax_class", [found[id] for id in new], event_ids=new)


def _rated() -> set[str]:
    return set().union(*TaxRate.objects.values_list("classes", flat=True))
