"""The books as CSV or XLSX. The same rows always give the same bytes."""

import csv
import io
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import IO

from backoffice.books import xlsx
from orders import books
from shop.values import money
from shop.values.spreadsheets import guarded

COLUMNS = books.Entry._fields
WIDTHS = (12, 12, 10, 14, 32, 9, 9, 12, 12, 12, 10)


def export(file: IO[bytes], first: date, last: date, *, format: str) -> None:
    WRITERS[format](map(_row, books.entries(first, last)), file)


def _row(entry: books.Entry) -> xlsx.Row:
    amounts = [money.to_major(n, entry.currency) for n in (entry.net, entry.tax, entry.gross)]
    return [*entry[:6], Decimal(entry.percent) if entry.percent else None, *amounts, entry.currency]


def _csv(rows: Iterator[xlsx.Row], file: IO[bytes]) -> None:
    """Excel needs the byte-order mark to see UTF-8. In quotes, no semicolon can start a cell."""
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    writer.writerows([guarded(c) if isinstance(c, str) else c for c in row] for row in rows)
    text.detach()


def _xlsx(rows: Iterator[xlsx.Row], file: IO[bytes]) -> None:
    xlsx.write(rows, file, title="Books", columns=dict(zip(COLUMNS, WIDTHS, strict=True)))


WRITERS = {"csv": _csv, "xlsx": _xlsx}
