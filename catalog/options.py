"""What tells a variant from the others in its group, such as its size and its colour."""

from collections.abc import Iterable

from shop.errors import Invalid

MAX_OPTIONS, MAX_OPTION_LENGTH = 10, 255


def tidy_options(pairs: Iterable[tuple[str, str]]) -> list[list[str]]:
    """As they are stored: pairs of a name and a value, in order."""
    options = [[" ".join(text.split()) for text in pair] for pair in pairs]
    if len(options) > MAX_OPTIONS:
        raise Invalid(f"A product has at most {MAX_OPTIONS} options.", field="options")
    if not all(0 < len(text) <= MAX_OPTION_LENGTH for pair in options for text in pair):
        limit = f"each of 1 to {MAX_OPTION_LENGTH} characters"
        raise Invalid(f"An option has a name and a value, {limit}.", field="options")
    if len({name.casefold() for name, _ in options}) < len(options):
        raise Invalid("Two options have the same name.", field="options")
    return options
