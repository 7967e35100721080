"""What a SKU may look like. Contexts share nothing else about a product."""

from django.core.validators import RegexValidator

MAX_SKU_LENGTH = 64

validate_sku = RegexValidator(
    # Dots alone would be read as a relative path in the product's URL.
    r"\A(?!\.{1,2}\Z)(?!\s)[^/\x00-\x1f\x7f\ud800-\udfff]{1,64}(?<!\s)\Z",
    f"A SKU has 1 to {MAX_SKU_LENGTH} characters, with no slash and no space at either end.",
)
