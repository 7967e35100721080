"""Reading CSV."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import BytesIO, TextIOWrapper
from itertools import islice

from backoffice.imports.headers import HEADER_WITHIN, HeaderSearch
from backoffice.imports.report import Progress
from backoffice.imports.table import Options, Table
from shop.errors import Invalid
from shop.values.spreadsheets import unguarded

DELIMITERS = ",;\t|"
MAX_LINE = 1_000_000

KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # how other programs protect leading zeros
SPLIT_NUMBER = re.compile(r"\D*\d+,\d{2,3}([.,]\d+)*\D*")

csv.field_size_limit(MAX_LINE)  # a description with a picture inside is longer than the default


def read(content: bytes, wanted: Sequence[str], options: Options, progress: Progress) -> Table:
    table, lines_above = _find_table(content, wanted, options)
    header, lines = table.header, islice(_lines(content, options, progress), lines_above, None)
    records = csv.reader(lines, delimiter=table.delimiter, skipinitialspace=True, strict=True)
    number, widths, suspects = header.row, set(), []
    width, places = len(header.headings), header.positions.values()
    try:
        for number, record in enumerate(records, header.row + 1):
            if any(record):
                widths.add(len(record))
            if any(cell.strip() for cell in record[width:]):
                _note_surplus(table, number)
            elif len(record) > width and _splits_a_number(table, record):
                suspects.append(number)
            record += [""] * (width - len(record))
            table.add(number, [_unguarded(c) if (c := record[at]) else c for at in places])
    except csv.Error as error:
        raise Invalid(
            f"Row {number + 1} has a quotation mark that is not closed where its cell ends, or a "
            f'cell far too long ({error}). Inside a quoted cell, write each " as "".'
        ) from None
    if len(widths) > 1:  # otherwise every row just ends in a delimiter
        for number in suspects:
            _note_surplus(table, number)
    return table


def _lines(content: bytes, options: Options, progress: Progress) -> Iterator[str]:
    """Decoded as they are needed: with one emoji, the whole text would take four times the room."""
    file, encoding = BytesIO(content), options.encoding or json.detect_encoding(content)
    try:
        text = TextIOWrapper(file, encoding, newline="")
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise Invalid(f"Line {number} is longer than the limit of {MAX_LINE:,} characters.")
            if number % 500 == 0:
                progress(file.tell() / len(content))
            yield line
    except UnicodeDecodeError as error:
        at = file.tell() - len(error.object) + error.start
        number = content.count(b"\n", 0, at) + 1
        raise Invalid(
            f"Line {number} is not {options.encoding or encoding.upper().removesuffix('-SIG')} "
            f'text: it has the byte 0x{content[at]:02X}. Save the file as "CSV UTF-8", or '
            f"{options.controls.encoding}."
        ) from None
    except LookupError, ValueError:
        raise Invalid(f"{encoding!r} is not an encoding of this file. Try cp1252.") from None


def _find_table(content: bytes, wanted: Sequence[str], options: Options) -> tuple[Table, int]:
    """The delimiter is the one that makes a header. Also gives the line where that ends."""
    top = list(islice(_lines(content, options, lambda share: None), HEADER_WITHIN))
    search = HeaderSearch(wanted, options)
    for delimiter in DELIMITERS:
        records = csv.reader(top, delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):
            if header := search.among(records):
                return Table(header, delimiter), records.line_num
    raise search.failure("Separate them with commas, semicolons or tabs.")


def _splits_a_number(table: Table, record: list[str]) -> bool:
    """An unquoted 1,299.00 pushes the cells after it along, and the last of them may be blank."""
    places = (table.header.positions[field] for field in table.header.numeric)
    return any(SPLIT_NUMBER.fullmatch(table.delimiter.join(record[at : at + 2])) for at in places)


def _note_surplus(table: Table, number: int) -> None:
    table.problems.add(
        number,
        str(len(table.header.headings) + 1),
        f"This row has more cells than the header. "
        f"Put quotation marks around any cell that contains {table.delimiter!r}.",
    )


def _unguarded(cell: str) -> str:
    return kept[1] if cell[0] == "=" and (kept := KEPT_AS_TEXT.fullmatch(cell)) else unguarded(cell)
