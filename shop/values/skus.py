"""What a SKU may look like. Contexts share nothing else about a product."""

from collections.abc import Mapping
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
