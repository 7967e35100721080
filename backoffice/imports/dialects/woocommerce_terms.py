"""The terms on which a row of WooCommerce's export is sold: price, stock, tax and weight."""

import re
from contextlib import suppress
from datetime import datetime

from django.utils import timezone
from django.utils.dateparse import parse_datetime

from backoffice.imports.cells import Cell, Number, Unreadable
from backoffice.imports.dialects import rules
from backoffice.imports.dialects.rules import is_blank
from backoffice.imports.table import Record, Row
from shop.errors import quoted

PUBLISHED = rules.TRUTHS | {"-1": False, "2": False}  # a draft, and one awaiting review
AVAILABLE = rules.TRUTHS | {"backorder": True, "notify": True}
TAXED = {"taxable": True, "shipping": False, "none": False}
TAX_CLASSES = {"": "standard", "reduced-rate": "reduced", "zero-rate": "zero"}
FRACTION = re.compile(r"\d*[.,]\d+")

SALE_ENDS = "A sale price has no end date here, and stays until you change it"
SALE_LATER = "A sale that has not begun was left out"
SHARED_STOCK = "Variations cannot share their parent's stock, so each needs its own count"


def of(record: Record, parent: Record, now: datetime) -> Row:
    """A simple product is its own parent."""
    published = [rules.word(r, "active", PUBLISHED, True, "1, 0 or -1") for r in (record, parent)]
    weighed = parent if is_blank(record["weight_grams"]) else record
    prices = {"price": "price"}
    if _is_on_sale(record, now):
        prices = {"price": "sale price", "compare_at_price": "price"}
    cells = {
        "compare_at_price": "",
        **{column: record[field] for column, field in prices.items()},
        **_stock(record, parent),
        "active": all(published),
        "tax_class": _tax_class(record, parent),
        "weight_grams": _weight(weighed),
    }
    origins = {column: (record, field) for column, field in prices.items()}
    return Row(record.number, cells, origins | {"weight_grams": (weighed, "weight_grams")})


def _is_on_sale(record: Record, now: datetime) -> bool:
    if is_blank(record["sale price"]):
        return False
    starts, ends = _moment(record, "sale starts", "0:00"), _moment(record, "sale ends", "23:59:59")
    if starts and now < starts:
        record.note(SALE_LATER)
        return False
    if ends and now <= ends:
        record.note(SALE_ENDS)
    return not ends or now <= ends


def _moment(record: Record, field: str, time: str) -> datetime | None:
    """In the shop's zone. `time` is for a date that has none."""
    cell = record[field]
    text = cell.date if isinstance(cell, Unreadable) and cell.date else record.text(field)
    if not text:
        return None
    with suppress(ValueError):
        if moment := parse_datetime(text if ":" in text else f"{text} {time}"):
            return moment if moment.tzinfo else timezone.make_aware(moment)
    record.refuse(field, f"{quoted(text)} is not a date. Write it as 2027-01-31.")
    return None


def _stock(record: Record, parent: Record) -> dict[str, Cell]:
    if record["stock"] == "parent" or (is_blank(record["stock"]) and not is_blank(parent["stock"])):
        record.note(SHARED_STOCK)
        return {"tracked": True}
    if is_blank(record["stock"]):
        on_offer = rules.word(record, "in stock", AVAILABLE, True, "1, 0 or backorder")
        return {"tracked": False} if on_offer else {"tracked": True, "stock": "0"}
    if rules.word(record, "backorders", AVAILABLE, False, "1, 0 or notify"):
        record.note(rules.BACKORDERS)
    return {"tracked": True, "stock": rules.quantity(record)}


def _tax_class(record: Record, parent: Record) -> str:
    statuses = "taxable, shipping or none"
    if not all(rules.word(each, "tax status", TAXED, True, statuses) for each in (record, parent)):
        return "exempt"
    if (written := record.text("tax_class").casefold()) == "parent":
        written = parent.text("tax_class").casefold()
    slug = "-".join(written.split())
    return TAX_CLASSES.get(slug, slug)


def _weight(record: Record) -> Cell:
    """WooCommerce never groups digits, so 1.250 and 1,250 are both one and a quarter."""
    cell = record["weight_grams"]
    if isinstance(cell, str) and FRACTION.fullmatch(cell.strip()):
        return Number(float(cell.replace(",", ".")), "General")
    return cell
