"""Reading and writing CSV."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import IO

from backoffice.imports.report import Progress
from backoffice.imports.table import HEADER_WITHIN, NUMERIC, Options, Table, find_header, no_header
from shop.errors import Invalid
from shop.values.spreadsheets import guarded, unguarded

DELIMITERS = ",;\t|"
LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
MAX_LINE = 1_000_000

KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how other programs protect leading zeros
SPLIT_NUMBER = re.compile(r"\D*\d+,\d{2,3}([.,]\d+)*\D*")


def read(content: bytes, wanted: Sequence[str], options: Options, progress: Progress) -> Table:
    text = _decode(content, options.encoding)
    table, lines_above = _find_table(text, wanted)
    header, lines = table.header, islice(_lines(text, progress), lines_above, None)
    records = csv.reader(lines, delimiter=table.delimiter, skipinitialspace=True, strict=True)
    number, widths, suspects = header.row, set(), []
    try:
        for number, record in enumerate(records, header.row + 1):
            if any(record):
                widths.add(len(record))
            if any(cell.strip() for cell in record[len(header.headings) :]):
                _note_surplus(table, number)
            elif len(record) > len(header.headings) and _splits_a_number(table, record):
                suspects.append(number)
            record += [""] * (len(header.headings) - len(record))
            table.add(number, {c: _unguarded(record[at]) for c, at in header.positions.items()})
    except csv.Error as error:
        raise Invalid(
            f"Row {number + 1} has a quotation mark that is not closed where its cell ends, or a "
            f'cell far too long ({error}). Inside a quoted cell, write each " as "".'
        ) from None
    if len(widths) > 1:  # otherwise every row just ends in a delimiter
        for number in suspects:
            _note_surplus(table, number)
    return table


def write(rows: Iterable[Sequence[str | Decimal | int | None]], file: IO[bytes]) -> None:
    """Excel needs the byte-order mark to see UTF-8. In quotes, no semicolon can start a cell."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file), quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow(guarded(c) if isinstance(c, str) else c for c in row)


def _decode(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding or "utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Invalid(
            f"Line {line} is not {encoding or 'UTF-8'} text: it has the byte "
            f'0x{error.object[error.start]:02X}. Save the file as "CSV UTF-8", or state its '
            f"encoding (such as --encoding cp1252 or --encoding utf-16)."
        ) from None
    except (LookupError, ValueError):
        raise Invalid(f"{encoding!r} is not an encoding. Try utf-8, cp1252 or utf-16.") from None


def _lines(text: str, progress: Progress) -> Iterator[str]:
    for number, line in enumerate(LINE.finditer(text), 1):
        if line.end() - line.start() > MAX_LINE:
            raise Invalid(f"Line {number} is longer than the limit of {MAX_LINE:,} characters.")
        if number % 500 == 0:
            progress(line.end() / len(text))
        yield line[0]


def _find_table(text: str, wanted: Sequence[str]) -> tuple[Table, int]:
    """The delimiter is the one that makes a header. Also gives the line where that ends."""
    top = list(islice(_lines(text, lambda share: None), HEADER_WITHIN))
    for delimiter in DELIMITERS:
        records = csv.reader(top, delimiter=delimiter, skipinitialspace=True)
        try:
            if header := find_header(records, wanted):
                return Table(header, delimiter), records.line_num
        except csv.Error:
            continue
    raise Invalid(f"{no_header(wanted)} Separate them with commas, semicolons or tabs.")


def _splits_a_number(table: Table, record: list[str]) -> bool:
    """An unquoted 1,299.00 pushes the cells after it along, and the last of them may be blank."""
    places = (at for column, at in table.header.positions.items() if column in NUMERIC)
    return any(SPLIT_NUMBER.fullmatch(table.delimiter.join(record[at : at + 2])) for at in places)


def _note_surplus(table: Table, number: int) -> None:
    table.problems.add(
        number,
        str(len(table.header.headings) + 1),
        f"This row has more cells than the header. "
        f"Put quotation marks around any cell that contains {table.delimiter!r}.",
    )


def _unguarded(cell: str) -> str:
    return kept[1] if (kept := KEPT_AS_TEXT.fullmatch(cell)) else unguarded(cell)
