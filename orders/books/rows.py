"""The rows of the books. A row rests only on facts that were fixed by the end of its month."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple
from uuid import UUID

from django.db.models.fields.json import KT
from django.utils import timezone
from more_itertools import chunked

from orders.books.splitting import Replay, Split
from orders.models import Invoice, Order, Return
from orders.taxes import TaxTotal
from payments import contract as payments
from shop.db import bulk
from shop.values import times

PAGE = 2000


class Entry(NamedTuple):
    """One movement of money, at one rate. What goes back to the buyer is negative."""

    date: date
    kind: str
    order: int | None
    invoice: str
    reference: str
    country: str
    percent: str
    net: int
    tax: int
    gross: int
    currency: str


@dataclass(frozen=True, slots=True)
class Sale:
    number: int | None = None
    country: str = ""
    taxes: Sequence[TaxTotal] = ()


class Document(NamedTuple):
    number: str
    issued_on: date
    cause: str
    return_id: UUID | None
    total: int


def entries(first: date, last: date) -> Iterator[Entry]:
    """Those of these days in the shop's zone, both included, in order and in constant memory."""
    movements = payments.movements(times.start_of(first), times.end_of(last))
    for page in chunked(movements, PAGE):
        yield from _entries(page)


def _entries(page: Sequence[payments.Moved]) -> Iterator[Entry]:
    ids, zone = {moved.order_id for moved in page}, timezone.get_default_timezone()
    sales, documents = _sales(ids), _documents(ids)
    splits = _splits({moved.order_id for moved in page if moved.id})
    for moved in page:
        day, split = moved.at.astimezone(zone).date(), splits.get(moved.id)
        # After a restore, payments may know an order that is gone. Its money still moved.
        sale = sales.get(moved.order_id) or Sale(taxes=[TaxTotal("", moved.amount, 0)])
        number = _numbers(moved, split, day, documents.get(moved.order_id, ()))
        about = (day, moved.kind, sale.number, number, moved.reference, sale.country)
        for each in split.taxes if split else sale.taxes:
            if gross := each.gross:
                yield Entry(*about, each.percent, each.net, each.tax, gross, moved.currency)


def _sales(ids: Collection[UUID]) -> dict[UUID, Sale]:
    """Most rows are charges, and those need few of an order's columns."""
    orders = bulk.having(Order, "id", ids)
    recent = orders.filter(frozen_taxes__isnull=False)
    rows = recent.values_list("id", "number", KT("address__country"), "frozen_taxes")
    sales = {
        id: Sale(number, country, [TaxTotal(**each) for each in taxes or ()])
        for id, number, country, taxes in rows
    }
    for order in bulk.fetch(Order, set(ids) - sales.keys(), by="id"):
        sales[order.id] = Sale(order.number, order.address["country"], order.taxes)
    return sales


def _documents(ids: Collection[UUID]) -> dict[UUID, list[Document]]:
    found = defaultdict(list)
    invoices = bulk.having(Invoice, "order_id", ids)
    for order_id, *fields in invoices.order_by("pk").values_list("order_id", *Document._fields):
        found[order_id].append(Document(*fields))
    return found


def _splits(ids: Collection[UUID]) -> dict[int, Split]:
    """By movement, for all that these orders have had."""
    returns = bulk.grouped(Return, ids, by="order_id")
    replays = {o.id: Replay(o, returns[o.id]) for o in bulk.fetch(Order, ids, by="id")}
    history = payments.movements_after_charge(replays)
    return {moved.id: replays[moved.order_id].split(moved) for moved in history}


def _numbers(
    moved: payments.Moved, split: Split | None, day: date, documents: Sequence[Document]
) -> str:
    """A refund's credit notes, or else the invoice. One issued in a later month is left out."""
    issued = [each for each in documents if each.issued_on.replace(day=1) <= day]
    if not issued:
        return ""
    invoice, *notes = issued
    if not (split and moved.kind == "refund"):
        return invoice.number
    notes = [note for note in notes if note.return_id in split.sources]
    exact = [note for note in notes if note.total == abs(moved.amount)]
    return " ".join(note.number for note in exact or notes or [invoice])
