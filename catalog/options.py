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


def write_options(pairs: Iterable[Iterable[str]]) -> str:
    """As people type them: "Size: M; Colour: Red". A sign inside a name or value is doubled."""
    return "; ".join(": ".join(map(_escaped, pair)) for pair in pairs)


def read_options(text: str) -> list[list[str]]:
    """NULs can stand in for the doubled signs, since no form or cell holds one."""
    parts = text.replace(";;", "\0a").replace("::", "\0b").split(";")
    pairs = [part.partition(":")[::2] for part in parts if part.strip()]
    if not all(value.strip() for _, value in pairs):
        raise Invalid("Write each option with its name, such as “Size: M; Colour: Red”.")
    return tidy_options((_restored(name), _restored(value)) for name, value in pairs)


def _escaped(text: str) -> str:
    return text.replace(";", ";;").replace(":", "::")


def _restored(text: str) -> str:
    return text.replace("\0a", ";").replace("\0b", ":")
