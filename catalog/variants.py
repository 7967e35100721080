"""Making a group's variants from lists of sizes, colours and the like."""

from collections.abc import Mapping, Sequence
from itertools import product as combinations
from math import prod

from django.utils.text import slugify

from catalog.models import Product
from catalog.options import tidy_options
from shop.errors import Invalid
from shop.values.skus import MAX_SKU_LENGTH

MOST_AT_ONCE = 500


def combined(choices: Mapping[str, Sequence[str]]) -> list[list[list[str]]]:
    """The options of each combination of these values."""
    if prod(map(len, choices.values())) > MOST_AT_ONCE:
        raise Invalid(f"That would make more than {MOST_AT_ONCE} variants at once.")
    every = combinations(*choices.values())
    return [tidy_options(zip(choices, values, strict=True)) for values in every]


def missing(
    handle: str, choices: Mapping[str, Sequence[str]], existing: Sequence[Product]
) -> dict[str, list[list[str]]]:
    """The options of each combination that the group lacks, by a SKU that is free for it."""
    made = {_key(variant.options) for variant in existing}
    new = {_key(options): options for options in combined(choices) if _key(options) not in made}
    taken = set(Product.objects.filter(sku__startswith=_code(handle)).values_list("sku", flat=True))
    found = {}
    for options in new.values():
        sku = stem = _code(handle, *(value for _, value in options))
        number = 1
        while sku in taken or sku in found:
            sku = f"{stem}-{(number := number + 1)}"
        found[sku] = options
    return found


def _key(options: Sequence[Sequence[str]]) -> frozenset[tuple[str, str]]:
    return frozenset((name.casefold(), value.casefold()) for name, value in options)


def _code(*parts: str) -> str:
    """Short enough to take a number after it."""
    code = "-".join(slugify(part, allow_unicode=True) or "x" for part in parts)
    return code.upper()[: MAX_SKU_LENGTH - 5]
