"""Words of letters and digits, each between spaces, so that none can be read as syntax."""

import re

from orders.models import Order
from shop.values.folding import UNSPACED, fold

FIELDS = ("email", "address", "billing_address", "reference", "tracking_number", "parcels")
MAX_NEEDLES, MAX_NEEDLE_LENGTH = 8, 100

WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")


def of(order: Order) -> str:
    tracking = [
        order.tracking_number,
        *(parcel["tracking_number"] for parcel in order.parcels or ()),
    ]
    codes = [joined(number) for number in tracking]
    names = [each.get("name") or "" for each in (order.address, order.billing_address) if each]
    parts = [*names, order.email, order.reference, *tracking, *codes]
    return f" {' '.join(dict.fromkeys(filter(None, map(_words, parts))))} "


def needles(search: str) -> list[str]:
    """What the text must hold. An index of trigrams needs three characters, so a word of two must
    begin a word, and a single character must be one."""
    chunks = [words[:MAX_NEEDLE_LENGTH] for words in map(_words, search.split()) if words]
    padding = {1: " {} ", 2: " {}"}
    return [padding.get(len(chunk), "{}").format(chunk) for chunk in chunks[:MAX_NEEDLES]]


def joined(code: str) -> str:
    """Tracking numbers are printed in groups, and typed with or without them."""
    return _words(code).replace(" ", "")


def trigrams(needles: list[str]) -> list[str]:
    return sorted({each[at : at + 3] for each in needles for at in range(len(each) - 2)})


def _words(text: str) -> str:
    return " ".join(WORD.findall(fold(text)))
