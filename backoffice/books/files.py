"""The books as CSV or XLSX. The same rows always give the same bytes."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import chain
from typing import IO

from backoffice.books import xlsx
from orders import books
from shop.values import money
from shop.values.spreadsheets import write_csv

COLUMNS = books.Entry._fields
WIDTHS = (12, 12, 10, 14, 32, 9, 9, 12, 12, 12, 10)


def export(file: IO[bytes], first: date, last: date, *, format: str) -> None:
    WRITERS[format](map(_row, books.entries(first, last)), file)


def _row(entry: books.Entry) -> xlsx.Row:
    amounts = [money.to_major(n, entry.currency) for n in (entry.net, entry.tax, entry.gross)]
    return [*entry[:6], Decimal(entry.percent) if entry.percent else None, *amounts, entry.currency]


def _csv(rows: Iterator[xlsx.Row], file: IO[bytes]) -> None:
    write_csv(chain([COLUMNS], rows), file)


def _xlsx(rows: Iterator[xlsx.Row], file: IO[bytes]) -> None:
    xlsx.write(rows, file, title="Books", columns=dict(zip(COLUMNS, WIDTHS, strict=True)))


WRITERS = {"csv": _csv, "xlsx": _xlsx}
