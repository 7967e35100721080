"""Choosing among a group's variants. Each choice is a link to a variant's own address, so it
needs no script, and what the page shows is always what its button adds."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from catalog.contract import Offer
from storefront.availability import Stocked


@dataclass(frozen=True, slots=True)
class Choice:
    value: str
    sku: str
    chosen: bool
    sold_out: bool
    only_in: str  # the other options that it is sold out in, if it can be had with different ones
    changes_others: bool  # it is not made with the other options that are chosen


@dataclass(frozen=True, slots=True)
class Picker:
    name: str
    value: str
    choices: list[Choice]


def pickers(variants: Sequence[Stocked[Offer]], chosen: Stocked[Offer]) -> list[Picker]:
    options = _distinct_options([variant.offer for variant in variants])
    current = options[chosen.offer.sku]
    found = []
    for name, value in current.items():
        having = defaultdict(list)
        for variant in variants:
            having[options[variant.offer.sku][name]].append(variant)
        choices = [_choice(name, each, having[each], options, current) for each in having]
        found.append(Picker(name, value, choices))
    return found


def _choice(
    name: str,
    value: str,
    variants: Sequence[Stocked[Offer]],
    options: Mapping[str, Mapping[str, str]],
    current: Mapping[str, str],
) -> Choice:
    """Leads to the variant with this value that keeps most of what is chosen."""
    wanted = {**current, name: value}.items()
    best = min(variants, key=lambda v: (len(wanted - options[v.offer.sku].items()), v.sold_out))
    exact = options[best.offer.sku].items() == wanted
    others = ", ".join(each for key, each in options[best.offer.sku].items() if key != name)
    return Choice(
        value=value,
        sku=best.offer.sku,
        chosen=current[name] == value,
        sold_out=best.sold_out,
        only_in="" if all(variant.sold_out for variant in variants) else others,
        changes_others=not exact,
    )


def _distinct_options(offers: Sequence[Offer]) -> dict[str, dict[str, str]]:
    """Every option for every SKU. Variants that their options do not tell apart are listed."""
    names = dict.fromkeys(name for offer in offers for name in offer.options)
    other = _("Standard")
    options = {o.sku: {name: o.options.get(name, other) for name in names} for o in offers}
    if len({tuple(each.values()) for each in options.values()}) == len(offers):
        return options
    return {
        offer.sku: {
            _("Version"): f"{', '.join(offer.options.values()) or offer.name} ({offer.sku})"
        }
        for offer in offers
    }
