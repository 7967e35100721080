"""The accountant's file: a CSV row for each order, streamed in constant memory."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import chain
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from more_itertools import chunked

from orders.models import Order
from payments import contract as payments
from shop.db import bulk
from shop.db.connections import OUTAGES, release_connections
from shop.values import money, times
from shop.values.ids import first_id_at
from shop.values.spreadsheets import guarded

PAGE = 2000
AMOUNTS = ("subtotal", "discount", "shipping", "tax", "total")
FIELDS = (
    *("id", "number", "created_at", "settled_at", "status", "reason_code", "customer", "email"),
    *("address", "items", "coupon", "points", "tax_included", "currency", *AMOUNTS),
)
COLUMNS = (
    *("number", "id", "placed", "settled", "status", "reason", "customer", "email", "name"),
    *("country", "region", "items", "coupon", "points", "tax_included", "currency", *AMOUNTS),
    *("charged", "refunded", "charged_back"),
)


def placed_on(first: date, last: date) -> QuerySet[Order]:
    """The orders of these days, both included, in the shop's time zone."""
    start, end = times.start_of(first), times.end_of(last)
    slack = timedelta(minutes=1)  # the ids find them, and their times decide
    return Order.objects.filter(
        id__range=(first_id_at(start - slack), first_id_at(end + slack)),
        created_at__range=(start, end),
    )


def download(orders: QuerySet[Order], name: str) -> StreamingHttpResponse:
    pages = _pages(orders)
    # Read before the reply starts, so that an outage is an error page and not an empty file.
    # Without the byte-order mark, Excel misreads UTF-8.
    start = "\ufeff" + _csv([COLUMNS]) + next(pages, "")
    return StreamingHttpResponse(
        _ending_honestly(chain([start], pages)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, f"{name}.csv")},
    )


def _ending_honestly(pages: Iterator[str]) -> Iterator[str]:
    """The reply has begun, so only the file itself can say that it was cut short."""
    try:
        yield from pages
    except OUTAGES:
        yield _csv([["INCOMPLETE: a database could not be reached. Export again."]])


def _pages(orders: QuerySet[Order]) -> Iterator[str]:
    rows = (dict(zip(FIELDS, row, strict=True)) for row in bulk.scan(orders, *FIELDS, page=PAGE))
    for page in chunked(rows, PAGE):
        paid = {held.order_id: held for held in payments.holdings([order["id"] for order in page])}
        release_connections()  # a slow download must not hold any
        yield _csv(_row(order, paid.get(order["id"])) for order in page)


def _row(order: dict[str, Any], payment: payments.Holding | None) -> list[object]:
    address = order["address"]
    items = "; ".join(f"{item['quantity']} x {item['sku']}" for item in order["items"])
    typed = (order["customer"], order["email"], address["name"], address["country"])
    typed_too = (address["region"], items, order["coupon"])
    balance = payment.balance if payment else payments.Balance()
    moved = (balance.charged, balance.refunded, balance.withdrawn)
    amounts = (*(order[name] for name in AMOUNTS), *moved)
    return [
        order["number"],
        order["id"],
        _local(order["created_at"]),
        _local(order["settled_at"]),
        order["status"],
        order["reason_code"],
        *map(guarded, (*typed, *typed_too)),
        order["points"],
        "yes" if order["tax_included"] else "no",
        order["currency"],
        *(money.to_major(amount, order["currency"]) for amount in amounts),
    ]


def _local(moment: datetime | None) -> str:
    return f"{moment.astimezone(timezone.get_default_timezone()):%F %T}" if moment else ""


def _csv(rows: Iterable[Sequence[object]]) -> str:
    """Every cell is quoted, so that a semicolon in a name cannot start a cell in any locale."""
    buffer = io.StringIO()
    csv.writer(buffer, quoting=csv.QUOTE_ALL).writerows(rows)
    return buffer.getvalue()
