"""Cells that hold several things: options, categories and images."""

import re
from collections.abc import Iterable

from backoffice.imports import cells
from backoffice.imports.cells import Value
from catalog import contract as catalog
from catalog.contract import ImageLink
from shop.errors import quoted
from shop.values.numbers import Notation

ITEM = re.compile(r"(?:\\[,\\]|[^,\n])+")  # "\," is a comma inside one
ESCAPED, TO_ESCAPE = re.compile(r"\\([,\\])"), re.compile(r"[,\\]")

ADDRESS = re.compile(r"https?://[^\s/]+\S*", re.IGNORECASE)
BETWEEN_ADDRESSES = re.compile(r"[\s,;|](?=https?://)", re.IGNORECASE)


def items(text: str) -> list[str]:
    return [ESCAPED.sub(r"\1", item.strip()) for item in ITEM.findall(text) if item.strip()]


def write_items(texts: Iterable[str]) -> str:
    return ", ".join(TO_ESCAPE.sub(r"\\\g<0>", text) for text in texts)


def options(cell: Value, notation: Notation) -> list[list[str]]:
    return catalog.read_options(cells.free_text(cell, notation))


def categories(cell: Value, notation: Notation) -> list[str]:
    return catalog.tidy_categories(items(cells.free_text(cell, notation)))


def images(cell: Value, notation: Notation) -> list[ImageLink]:
    """Addresses. One that ends its line may be followed by its alt text, in quotation marks."""
    links: dict[str, ImageLink] = {}
    for line in cells.free_text(cell, notation).split("\n"):
        addresses, mark, alt = line.strip().partition(' "')
        *others, last = map(_address, BETWEEN_ADDRESSES.split(addresses))
        listed = [*map(ImageLink, others), ImageLink(last, _alt(alt) if mark else None)]
        links |= {link.url: link for link in listed if link.url and link.url not in links}
    if len(links) > catalog.MAX_IMAGES:
        raise ValueError(f"This has {len(links)} images, and the limit is {catalog.MAX_IMAGES}.")
    return list(links.values())


def write_images(links: Iterable[ImageLink]) -> str:
    lines = (
        f'{each.url} "{" ".join(each.alt.split())}"' if each.alt else each.url for each in links
    )
    return "\n".join(lines)


def is_address(text: str) -> bool:
    return len(text) <= catalog.MAX_URL_LENGTH and bool(ADDRESS.fullmatch(text))


def _address(text: str) -> str:
    address = text.strip().rstrip(",;| ").replace(" ", "%20")
    if address and not is_address(address):
        raise ValueError(
            f"{quoted(text)} is not an image's address. One starts with https:// or http://, "
            f"and has up to {catalog.MAX_URL_LENGTH:,} characters."
        )
    return address


def _alt(text: str) -> str:
    if not text.endswith('"') or len(text) > catalog.MAX_ALT_LENGTH + 1:
        raise ValueError(
            f"An alt text has up to {catalog.MAX_ALT_LENGTH} characters, and its closing "
            "quotation mark ends the line."
        )
    return " ".join(text[:-1].split())
