"""Postal addresses, checked against each country's rules in the same way for the API and pages."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import i18naddress
from babel import Locale
from django.utils.text import slugify
from django.utils.translation import gettext as _

from shop.errors import Invalid

_OURS = {"country_area": "region", "city": "city", "postal_code": "postal_code"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Address:
    name: str
    line1: str
    line2: str = ""
    city: str = ""
    region: str = ""
    postal_code: str = ""
    country: str


class InvalidAddress(Invalid):
    def __init__(self, faults: Mapping[str, str]) -> None:
        field, message = next(iter(faults.items()))
        super().__init__(message, field=f"address.{field}")
        self.faults = faults


def normalize(typed: Mapping[str, str]) -> Address:
    """Tidy an address as people type it: "texas" becomes "TX", and "sw1a1aa" upper case."""
    fields = {name: " ".join(text.split()) for name, text in typed.items()}
    country = fields["country"].upper()
    # Full-width digits and dashes are how postcodes come from an East Asian keyboard.
    postal_code = unicodedata.normalize("NFKC", fields.get("postal_code", "")).upper()
    try:
        region, rules = _region_and_rules(country, fields.get("region", "").lower())
    except (ValueError, KeyError):
        raise InvalidAddress(
            {"country": _("Give a two-letter country code, such as US.")}
        ) from None
    fields |= {"country": country, "postal_code": postal_code}
    faults = {
        ours: _("This field is required in this country.")
        for theirs, ours in _OURS.items()
        if theirs in rules.required_fields and not fields.get(ours)
    }
    if region:
        fields["region"] = region
    elif fields.get("region") and rules.country_area_choices and _needs_region(rules):
        faults["region"] = _("This is not a state or region of this country.")
    if postal_code and rules.postal_code_matchers:
        fields["postal_code"] = _matching_postal_code(postal_code, rules)
        if not fields["postal_code"]:
            faults["postal_code"] = _("This postcode does not fit the address. Example: %s.") % (
                next(iter(rules.postal_code_examples), "12345")
            )
    if faults:
        raise InvalidAddress(faults)
    return Address(**fields)


@cache
def country_names() -> dict[str, str]:
    """English names by ISO 3166-1 code, in the order of the names."""
    names = Locale("en").territories
    known = [code for code in names if len(code) == 2 and code != "ZZ" and _has_rules(code)]
    return {code: names[code] for code in sorted(known, key=lambda code: slugify(names[code]))}


def region_code(country: str, region: str) -> str:
    """The region as addresses store it, or "" if the country has no such region."""
    return _region_and_rules(country, " ".join(region.split()).lower())[0]


def _has_rules(country: str) -> bool:
    try:
        i18naddress.load_validation_data(country.lower())
    except ValueError:
        return False
    return True


def _needs_region(rules: Any) -> bool:
    return "country_area" in rules.required_fields


def _matching_postal_code(typed: str, rules: Any) -> str:
    for spelling in (typed, typed.replace(" ", ""), typed.replace(" ", "-")):
        if all(matcher.match(spelling) for matcher in rules.postal_code_matchers):
            return spelling
    return ""


@lru_cache(maxsize=1024)
def _region_and_rules(country: str, region: str) -> tuple[str, Any]:
    """The library reads a country's data file on every call."""
    if len(country) != 2:
        raise ValueError(country)
    rules = i18naddress.get_validation_rules({"country_code": country, "country_area": region})
    matches = (
        key for key, name in rules.country_area_choices if region in (key.lower(), name.lower())
    )
    return next(matches, ""), rules
