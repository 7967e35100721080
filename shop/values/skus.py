"""What a SKU may look like. Contexts share nothing else about a product."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from django.core.validators import RegexValidator

MAX_SKU_LENGTH = 64

validate_sku = RegexValidator(
    # Dots alone would be read as a relative path in the product's URL.
    r"\A(?!\.{1,2}\Z)(?!\s)[^/\x00-\x1f\x7f\ud800-\udfff]{1,64}(?<!\s)\Z",
    f"A SKU has 1 to {MAX_SKU_LENGTH} characters, with no slash and no space at either end.",
)


def describe(options: Any) -> str:
    """As in "Size: M, Colour: Red". Options are a mapping, or pairs, or nothing."""
    return ", ".join(f"{name}: {value}" for name, value in dict(options or ()).items())


def label(line: Mapping[str, Any]) -> str:
    """The name and options of a stored line of an order or a shipment."""
    options = describe(line.get("options"))
    return f"{line['name']} ({options})" if options else line["name"]


def count(lines: Iterable[Mapping[str, Any]]) -> Counter[str]:
    """Units by SKU, which several lines may share."""
    units: Counter[str] = Counter()
    for line in lines:
        units[line["sku"]] += line["quantity"]
    return units


def as_items(units: Mapping[str, int]) -> list[dict[str, Any]]:
    return [{"sku": sku, "quantity": quantity} for sku, quantity in units.items()]


def pick(lines: Iterable[Mapping[str, Any]], units: Mapping[str, int]) -> list[dict[str, Any]]:
    """So many of these lines' goods, a line for each SKU, in the order of the lines."""
    picked = {line["sku"]: line for line in lines if units.get(line["sku"])}
    return [{**line, "quantity": units[sku]} for sku, line in picked.items()]
