"""What other programs allow and Shop does not, made to fit. Each such change is noted."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from zlib import crc32

from django.utils.text import slugify

from backoffice.imports import cells, lists
from backoffice.imports.cells import Cell, Number
from backoffice.imports.table import Record
from catalog import contract as catalog
from catalog.contract import ImageLink
from shop.errors import quoted
from shop.values.numbers import MINUS
from shop.values.skus import MAX_SKU_LENGTH

TRUTHS = dict.fromkeys(cells.YES, True) | dict.fromkeys(cells.NO, False)
EMBEDDED = re.compile(r"<(?:img|iframe|video)\b", re.IGNORECASE)
PLACE = re.compile(r"-?\d{1,10}")
WHOLE = re.compile(r"\d[\d,. ]*")

NO_SKU = "A SKU was made up where there was none"
SHARED_SKU = "A SKU that several rows share was extended, so that each has its own"
SLASHED_SKU = "A slash in a SKU became a hyphen"
LONG_NAME = f"A name was cut to {cells.MAX_NAME} characters"
LONG_DESCRIPTION = f"A description was cut to {cells.MAX_DESCRIPTION:,} characters"
MEDIA = "Pictures and videos inside a description are not shown"
NO_ADDRESS = "An image without a web address was left out"
MANY_IMAGES = f"Images after the first {catalog.MAX_IMAGES} were left out"
OVERSOLD = "Stock below zero became 0"
BACKORDERS = "Backorders are not taken, so selling stops at 0"


def code(record: Record, field: str) -> str:
    """A word or a whole number, however a spreadsheet has written it since."""
    if not (text := record.text(field)) or text.isalnum():
        return text.casefold()
    return text.casefold().removeprefix("'").removesuffix(".0").replace("\u2212", "-")


def place(record: Record, field: str, *, blank: float) -> float:
    if (text := code(record, field)) and PLACE.fullmatch(text):
        return int(text)
    if text:
        record.refuse(field, f"{quoted(text)} is not a whole number.")
    return blank


def word[T](record: Record, field: str, meanings: Mapping[str, T], blank: T, expected: str) -> T:
    if not (text := code(record, field)):
        return blank
    if text not in meanings:
        record.refuse(field, f"{quoted(text)} is not {expected}.")
    return meanings.get(text, blank)


def truth(record: Record, field: str, *, blank: bool) -> bool:
    return word(record, field, TRUTHS, blank, "yes or no")


def written_sku(record: Record) -> str:
    """Without the apostrophe that only protects it from spreadsheets."""
    return record.text("sku").removeprefix("'").strip()


class Skus:
    """Gives each row a SKU of its own, which does not depend on the order of the rows."""

    def __init__(self, sold: Iterable[Record]) -> None:
        uses = Counter(written_sku(record).replace("/", "-") for record in sold)
        self.shared = {sku for sku, count in uses.items() if count > 1}

    def of(self, record: Record, identity: Iterable[str]) -> str:
        """`identity` is what tells the row from all others, in any export of that shop."""
        if "/" in (sku := written_sku(record)):
            record.note(SLASHED_SKU)
            sku = sku.replace("/", "-")
        if sku and (sku not in self.shared or cells.SHORTENED.fullmatch(sku)):
            return sku
        record.note(SHARED_SKU if sku else NO_SKU)
        return derived([sku, *identity] if sku else [*identity])


def derived(parts: list[str]) -> str:
    """Such as shirt_m_navy-blue. A checksum keeps 10.5 apart from 105, and long ones apart."""
    slugs = [*map(_slug, parts)]
    joined = "_".join(slugs)
    if len(joined) <= MAX_SKU_LENGTH and slugs == [p.lower().replace(" ", "-") for p in parts]:
        return joined
    return f"{joined[: MAX_SKU_LENGTH - 9]}_{crc32(chr(0).join(parts).encode()):08x}"


@lru_cache(maxsize=4096)
def _slug(text: str) -> str:
    return slugify(text, allow_unicode=True)


def name(record: Record, text: str) -> str:
    return _cut(record, " ".join(text.split()), cells.MAX_NAME, LONG_NAME)


def description(record: Record, text: str) -> str:
    if EMBEDDED.search(text):
        record.note(MEDIA)
    return _cut(record, text, cells.MAX_DESCRIPTION, LONG_DESCRIPTION)


def categories(paths: Iterable[str]) -> str:
    return lists.write_items(path for path in paths if path and path != "Uncategorized")


def images(record: Record, listed: Iterable[tuple[str, str]]) -> str:
    """From addresses, each with its alt text."""
    links: dict[str, ImageLink] = {}
    for written, alt in listed:
        if (url := written.replace(" ", "%20")) and url not in links:
            links[url] = ImageLink(url, alt[: catalog.MAX_ALT_LENGTH])
    if not links:
        return ""
    usable = [link for link in links.values() if lists.is_address(link.url)]
    if len(usable) < len(links):
        record.note(NO_ADDRESS)
    if len(usable) > catalog.MAX_IMAGES:
        record.note(MANY_IMAGES)
    return lists.write_images(usable[: catalog.MAX_IMAGES])


def quantity(record: Record) -> Cell:
    cell = record["stock"]
    text = cell.strip().removeprefix("'") if isinstance(cell, str) else ""
    if (isinstance(cell, Number) and cell.value < 0) or (
        text.startswith(MINUS) and WHOLE.fullmatch(text[1:])
    ):
        record.note(OVERSOLD)
        return "0"
    return cell


def is_blank(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell.strip()


def _cut(record: Record, text: str, limit: int, note: str) -> str:
    if len(text) > limit:
        record.note(note)
    return text[:limit]
