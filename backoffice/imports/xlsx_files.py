"""Reading and writing XLSX."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from decimal import Decimal
from io import BytesIO
from itertools import chain, islice
from typing import IO, Any
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils import get_column_letter

from backoffice.imports.cells import Cell, Number, Unreadable
from backoffice.imports.columns import COLUMNS
from backoffice.imports.headers import HEADER_WITHIN, HeaderSearch
from backoffice.imports.report import Progress, part
from backoffice.imports.table import Header, Options, Table
from backoffice.imports.xlsx_survey import survey
from shop.errors import Invalid, describe, quoted

# XML cannot hold control characters, so the format spells them _x001F_, and a literal _ as _x005F_.
SPELLED = r"x(00[01][0-9A-F]|005F|FFF[EF])_"
ESCAPED = re.compile(f"_{SPELLED}")
TO_ESCAPE = re.compile(rf"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?={SPELLED})")

NO_RESULT = Unreadable(
    "This formula has no saved result. Open the file in a spreadsheet and save it, "
    "or enter the value."
)


def read(content: bytes, wanted: Sequence[str], options: Options, progress: Progress) -> Table:
    with _blaming_the_file(), ZipFile(BytesIO(content)) as archive:
        found = survey(archive)
    with _opened(content, results=True) as workbook:
        sheet, header = _find_sheet(workbook, wanted, options)
        table, doubts = Table(header), set()
        for number, cells in _rows(sheet, header):
            table.add(number, [_value(cell) for cell in cells.values()])
            if found.has_formulas:
                doubts |= {(number, c) for c in cells if _in_doubt(cells[c], found.uncalculated)}
            if number % 500 == 0:
                progress(0.9 * min(1, number / found.most_rows))
    if doubts:
        _mark_formulas(content, sheet.title, table, doubts, part(progress, 0.9, 1))
    return table


def write(rows: Iterator[Sequence[str | Decimal | int | None]], file: IO[bytes]) -> None:
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("Products")
    sheet.freeze_panes = "A2"
    headings = next(rows)
    for place, name in enumerate(headings, 1):
        sheet.column_dimensions[get_column_letter(place)].width = COLUMNS[str(name)].width
    sheet.column_dimensions["A"].number_format = "@"  # so that SKUs typed later keep their zeros
    for row in chain([headings], rows):
        sheet.append([_cell(sheet, value) for value in row])
    workbook.save(file)


def _cell(sheet: Any, value: str | Decimal | int | None) -> Any:
    if isinstance(value, Decimal):
        cell = WriteOnlyCell(sheet, float(value))
        cell.number_format = f"{value * 0:f}"  # 0.00, with the currency's decimal places
    elif isinstance(value, str) and value:
        cell = WriteOnlyCell(sheet, TO_ESCAPE.sub(lambda c: f"_x{ord(c[0]):04X}_", value))
        cell.data_type, cell.number_format = "s", "@"  # text, even if it looks like a formula
    else:
        return value
    return cell


@contextmanager
def _blaming_the_file() -> Iterator[None]:
    """A damaged workbook can make the zip, XML and spreadsheet readers raise nearly anything."""
    try:
        yield
    except Invalid:
        raise
    except Exception as error:
        raise Invalid(
            f"The file is damaged, or is not an XLSX workbook ({describe(error)}). "
            f"Save it again as XLSX or CSV."
        ) from None


def _opened(content: bytes, *, results: bool) -> closing[Workbook]:
    with _blaming_the_file():
        return closing(
            load_workbook(BytesIO(content), read_only=True, data_only=results, keep_links=False)
        )


def _find_sheet(workbook: Workbook, wanted: Sequence[str], options: Options) -> tuple[Any, Header]:
    title, search = options.sheet, HeaderSearch(wanted, options)
    sheets: list[Any] = workbook.worksheets
    if title and title not in workbook.sheetnames:
        titles = ", ".join(map(quoted, workbook.sheetnames))
        raise Invalid(f"The workbook has no sheet {quoted(title)}. It has {titles}.")
    with _blaming_the_file():
        candidates = [
            (sheet, header)
            for sheet in sheets
            if (sheet.title == title if title else sheet.sheet_state == "visible")
            and (header := search.among(_top(sheet)))
        ]
    if len(candidates) > 1:
        titles = ", ".join(quoted(sheet.title) for sheet, _ in candidates)
        raise Invalid(f"Several sheets have these columns: {titles}. {options.controls.sheet}.")
    if not candidates:
        raise search.failure()
    return candidates[0]


def _top(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state a size that leaves rows out
    for row in islice(sheet.iter_rows(values_only=True), HEADER_WITHIN):
        yield ["" if value is None else str(value) for value in row]


def _rows(sheet: Any, header: Header) -> Iterator[tuple[int, dict[str, Any]]]:
    sheet.reset_dimensions()
    rows = sheet.iter_rows(min_row=header.row + 1, max_col=max(header.positions.values()) + 1)
    with _blaming_the_file():
        for number, row in enumerate(rows, header.row + 1):
            yield number, {column: row[at] for column, at in header.positions.items()}


def _value(cell: Any) -> Cell:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "s":
        return ESCAPED.sub(lambda code: chr(int(code[1], 16)), value)
    if cell.data_type == "n":
        try:
            return Number(value, cell.number_format)
        except IndexError:  # a style that the workbook does not define
            return Number(value, "General")
    if cell.data_type == "b":
        return bool(value)
    kind = "date or time" if cell.data_type == "d" else "error"
    reason = f"The spreadsheet holds the {kind} {value} here. Enter text or a number."
    return Unreadable(reason, str(value).removesuffix(" 00:00:00") if cell.data_type == "d" else "")


def _in_doubt(cell: Any, uncalculated: bool) -> bool:
    """A formula that was never worked out reads as a blank or, from some programs, as 0."""
    if cell.value is None:
        return cell is not EMPTY_CELL and (uncalculated or cell.data_type != "str")
    return uncalculated and cell.value == 0


def _mark_formulas(
    content: bytes, title: str, table: Table, doubts: set[tuple[int, str]], progress: Progress
) -> None:
    """openpyxl shows formulas or their results, never both, so this takes a second reading."""
    rows, (last, _) = {row.number: row for row in table.records}, max(doubts)
    with _opened(content, results=False) as workbook:
        for number, cells in islice(_rows(workbook[title], table.header), last - table.header.row):
            for column, cell in cells.items():
                if cell.data_type == "f" and (number, column) in doubts:
                    if number not in rows:
                        table.add(number, [NO_RESULT if c == column else "" for c in cells])
                        rows[number] = table.records[-1]
                    rows[number][column] = NO_RESULT
            if number % 500 == 0:
                progress(number / last)
