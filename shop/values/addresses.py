"""Postal addresses, checked and laid out by each country's rules, for the API, pages and mail."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import i18naddress
from babel import Locale
from django.utils.text import slugify
from django.utils.translation import gettext as _

from shop import language
from shop.errors import Invalid
from shop.values import postcodes

_OURS = {"country_area": "region", "city": "city", "postal_code": "postal_code"}
# What people add to a region's name, or leave out: "Co. Cork", "Osaka-fu", "Beijing Shi".
_KINDS_OF_REGION = re.compile(
    r"\b(co|county|state|province|prefecture|oblast|of|sheng|shi|ken|fu|to|do)\b|[都府県省市]$"
)
PLACE = ("country", "region")
_ALSO_KNOWN_AS = {"US": [("DC", "Washington DC")]}
_PLACEHOLDERS = {"C": "city", "S": "region", "Z": "postal_code"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Address:
    name: str = ""
    line1: str = ""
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

    def by_field(self) -> dict[str, str]:
        return {f"address.{field}": message for field, message in self.faults.items()}


def normalize(typed: Mapping[str, str], *, partial: bool = False) -> Address:
    """Tidy an address as people type it: "texas" becomes "TX", and "sw1a1aa" "SW1A 1AA".

    A region that is not listed is kept, since no list has every name that the post would know.
    """
    fields = {name: " ".join(text.split()) for name, text in typed.items()}
    country = fields["country"] = fields["country"].upper()
    if not _has_rules(country):
        raise InvalidAddress({"country": _("Give a two-letter country code, such as US.")})
    region = region_code(country, fields.get("region", ""))
    rules = _rules(country, region)
    faults = {} if partial else _missing(fields)
    if region:
        fields["region"] = region
    if fields.get("postal_code") and rules.postal_code_matchers:
        fields["postal_code"] = postcodes.tidy(
            fields["postal_code"], country=_rules(country, ""), region=rules
        )
        if not fields["postal_code"]:
            faults["postal_code"] = _("This postcode does not fit the address. Example: %s.") % (
                next(iter(rules.postal_code_examples), "12345")
            )
    if faults:
        raise InvalidAddress(faults)
    return Address(**fields)


def missing(address: Address) -> dict[str, str]:
    """What a parcel needs that a partial address lacks, with a message for each field."""
    return _missing({name: getattr(address, name) for name in Address.__slots__})


def needs_region(country: str) -> bool:
    return "region" in _missing({"country": country})


def place_only(address: Mapping[str, str]) -> dict[str, str]:
    """A stored address with nothing left but what decides its tax."""
    return {part: text if part in PLACE else "" for part, text in address.items()}


def lines(address: Mapping[str, str]) -> list[str]:
    """Every part of a stored address, in the order that its country's post expects."""
    if not address:
        return []
    code = address["country"]
    country, rules = country_names().get(code, code), _rules(code, "")
    latin = _is_latin(address["line1"] + address["line2"] + address["city"])
    layout = rules.address_latin_format if latin else rules.address_format
    parts = {key: address[field] for key, field in _PLACEHOLDERS.items()}
    parts["S"] = _on_envelopes(code, latin=latin).get(parts["S"], parts["S"])
    if "%C" not in layout and parts["C"].casefold() == country.casefold():
        parts["C"] = ""  # Singapore, Singapore
    parts |= {"N": address["name"], "A": f"{address['line1']}\n{address['line2']}".strip()}
    filled = (_fill(line, parts, gap=" " * latin) for line in _with_every_part(layout).split("%n"))
    return [*filter(None, "\n".join(filled).split("\n")), country]


def country_names() -> dict[str, str]:
    """In the reader's language, by ISO 3166-1 code, in the order of the names."""
    return _country_names(language.locale())


@cache
def region_names(country: str) -> list[str]:
    """One name for each listed region, in Latin letters where it has one."""
    data = i18naddress.load_validation_data(country)[country]
    names = data.get("sub_lnames") or data.get("sub_names") or data.get("sub_keys", "")
    return sorted(filter(None, names.split("~")), key=slugify)


def region_code(country: str, region: str) -> str:
    """The region as addresses store it, or "" if the country has no such region."""
    regions, region = _regions(country), " ".join(region.split()).casefold()
    return regions.get(region) or regions.get(_gist(region), "")


@cache
def _country_names(locale: Locale) -> dict[str, str]:
    english = Locale("en").territories
    names = {c: locale.territories.get(c, english[c]) for c in map(str, english) if _has_rules(c)}
    return dict(sorted(names.items(), key=lambda named: (slugify(named[1]), named[1])))


def _missing(fields: Mapping[str, str]) -> dict[str, str]:
    required = _rules(fields["country"], "").required_fields
    faults = {
        name: _("This field is required.") for name in ("name", "line1") if not fields.get(name)
    }
    return faults | {
        ours: _("This field is required in this country.")
        for theirs, ours in _OURS.items()
        if theirs in required and not fields.get(ours)
    }


def _has_rules(country: str) -> bool:
    if not re.fullmatch("[A-Z]{2}", country):
        return False
    try:
        _rules(country, "")
    except ValueError:
        return False
    return True


@cache
def _rules(country: str, region: str) -> Any:
    """The library reads a country's data file on every call. Give only a listed region."""
    return i18naddress.get_validation_rules({"country_code": country, "country_area": region})


@cache
def _regions(country: str) -> dict[str, str]:
    """Each region's code by its spellings. A loose spelling that fits two regions fits neither."""
    data = i18naddress.load_validation_data(country)[country]
    codes = data.get("sub_keys", "").split("~")
    iso_codes = zip(codes, data.get("sub_isoids", "").split("~"), strict=False)
    spellings = [
        *(pair for code, iso in iso_codes if iso for pair in [(code, iso), (code, country + iso)]),
        *_rules(country, "").country_area_choices,
        *_ALSO_KNOWN_AS.get(country, ()),
        *((code, code) for code in codes),
    ]
    loose = defaultdict(set)
    for code, spelling in spellings:
        loose[_gist(spelling.casefold())].add(code)
    exact = {spelling.casefold(): code for code, spelling in spellings}
    return {gist: fits.pop() for gist, fits in loose.items() if len(fits) == 1} | exact


def _gist(region: str) -> str:
    """Without accents, dots, spaces, or a word such as "county" unless that is all there is."""
    bare = _KINDS_OF_REGION.sub("", region)
    return postcodes.letters_and_digits(bare) or postcodes.letters_and_digits(region)


def _is_latin(text: str) -> bool:
    """Folded first, since "Nº" and full-width letters are Latin by another name."""
    letters = filter(str.isalpha, unicodedata.normalize("NFKD", text))
    return all(unicodedata.name(c, "").startswith(("LATIN", "MODIFIER")) for c in letters)


@cache
def _on_envelopes(country: str, *, latin: bool) -> dict[str, str]:
    """Regions' names by stored code, where the code is not what is written."""
    data = i18naddress.load_validation_data(country)[country]
    codes = data.get("sub_keys", "").split("~")
    if country == "ES":  # its codes are those of old number plates
        return dict(zip(codes, data["sub_names"].split("~"), strict=True))
    names = zip(codes, data.get("sub_lnames", "").split("~"), strict=False)
    return {code: name for code, name in names if name and latin and not _is_latin(code)}


def _with_every_part(layout: str) -> str:
    """A layout leaves out what its post can do without. The buyer may have had a reason for it."""
    largest_first = layout.index("%A") < layout.index("%N")
    if "%C" not in layout:
        layout = layout.replace("%A", "%C%n%A" if largest_first else "%A%n%C")
    if "%S" not in layout:
        layout = re.sub(r"%C.*?(?=%n|$)", r"%S%n\g<0>" if largest_first else r"\g<0>%n%S", layout)
    if "%Z" not in layout:
        layout = f"%Z%n{layout}" if largest_first else f"{layout}%n%Z"
    return layout


def _fill(line: str, parts: Mapping[str, str], *, gap: str) -> str:
    """A prefix, or a separator, goes only with the part that follows it."""
    text = ""
    for index, (before, key) in enumerate(re.findall(r"([^%]*)%(\w)", line)):
        if part := parts.get(key):
            prefix = before if index == 0 else ""
            text += ((before or gap) if text else prefix) + part
    return text
