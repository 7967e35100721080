"""A plain table as an XLSX workbook, streamed.

openpyxl makes an object for each cell, and takes minutes over a year of a busy shop's books.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache
from itertools import chain, islice
from typing import IO
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from more_itertools import chunked, peekable

Row = Sequence[str | int | Decimal | date | None]

ROWS_A_SHEET = 1_048_575  # Excel's limit, less the headings
DAY_ZERO = date(1899, 12, 30)
NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")

SCHEMAS = "http://schemas.openxmlformats.org"
MAIN = f"{SCHEMAS}/spreadsheetml/2006/main"
RELATIONS = f"{SCHEMAS}/officeDocument/2006/relationships"
MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"

# A cell's style is its number of decimal places, or this.
DATE_STYLE = 5
FORMATS = ("0", "0.0", "0.00", "0.000", "0.0000", "yyyy-mm-dd")


def write(rows: Iterator[Row], file: IO[bytes], *, title: str, columns: Mapping[str, int]) -> None:
    """`columns` gives each heading its width. Rows that a sheet cannot hold go on the next."""
    with ZipFile(file, "w") as book:
        titles: list[str] = []
        left = peekable(rows)
        while left or not titles:
            titles.append(f"{title} {len(titles) + 1}" if titles else title)
            with book.open(_member(f"xl/worksheets/sheet{len(titles)}.xml"), "w") as sheet:
                _write_sheet(islice(left, ROWS_A_SHEET), sheet, columns)
        for name, text in _other_parts(titles).items():
            book.writestr(_member(name), text)


def _member(name: str) -> ZipInfo:
    """Undated, so that the same rows give the same file."""
    member = ZipInfo(name)
    member.compress_type = ZIP_DEFLATED
    return member


def _write_sheet(rows: Iterator[Row], sheet: IO[bytes], columns: Mapping[str, int]) -> None:
    widths = "".join(
        f'<col min="{at}" max="{at}" width="{width}" customWidth="1"/>'
        for at, width in enumerate(columns.values(), 1)
    )
    frozen = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    views = f'<sheetViews><sheetView workbookViewId="0">{frozen}</sheetView></sheetViews>'
    sheet.write(f'<worksheet xmlns="{MAIN}">{views}<cols>{widths}</cols><sheetData>'.encode())
    every: Iterator[Row] = chain([list(columns)], rows)
    written = (f'<row r="{n}">{"".join(map(_cell, row))}</row>' for n, row in enumerate(every, 1))
    for page in chunked(written, 1000):
        sheet.write("".join(page).encode())
    sheet.write(b"</sheetData></worksheet>")


def _cell(value: str | int | Decimal | date | None) -> str:
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, date):
        return f'<c s="{DATE_STYLE}"><v>{(value - DAY_ZERO).days}</v></c>'
    if value is None:
        return "<c/>"
    number = str(value)
    return f'<c s="{len(number.partition(".")[2])}"><v>{number}</v></c>'


@lru_cache(maxsize=1024)
def _text(value: str) -> str:
    """Even if it looks like a formula."""
    return f'<c t="inlineStr"><is><t>{escape(NOT_IN_XML.sub(" ", value))}</t></is></c>'


def _other_parts(titles: Sequence[str]) -> dict[str, str]:
    sheets = {f"worksheets/sheet{n}.xml": "worksheet" for n in range(1, len(titles) + 1)}
    parts = sheets | {"styles.xml": "styles"}
    types = "".join(
        f'<Override PartName="/xl/{name}" ContentType="{MEDIA_TYPE}.{kind}+xml"/>'
        for name, kind in (parts | {"workbook.xml": "sheet.main"}).items()
    )
    listed = "".join(
        f'<sheet name="{title}" sheetId="{n}" r:id="r{n}"/>' for n, title in enumerate(titles, 1)
    )
    return {
        "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
        '<Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{types}</Types>',
        "_rels/.rels": _relations({"xl/workbook.xml": "officeDocument"}),
        "xl/_rels/workbook.xml.rels": _relations(parts),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}">'
        f"<bookViews><workbookView/></bookViews><sheets>{listed}</sheets></workbook>",
        "xl/styles.xml": _styles(),
    }


def _relations(kinds: Mapping[str, str]) -> str:
    each = "".join(
        f'<Relationship Id="r{n}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for n, (target, kind) in enumerate(kinds.items(), 1)
    )
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{each}</Relationships>'


def _styles() -> str:
    numbered = list(enumerate(FORMATS, 164))  # the lower numbers are Excel's own
    formats = "".join(f'<numFmt numFmtId="{n}" formatCode="{code}"/>' for n, code in numbered)
    styles = "".join(f'<xf numFmtId="{n}" xfId="0" applyNumberFormat="1"/>' for n, _ in numbered)
    fills = "".join(f'<fill><patternFill patternType="{p}"/></fill>' for p in ("none", "gray125"))
    return (
        f'<styleSheet xmlns="{MAIN}"><numFmts>{formats}</numFmts>'
        '<fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>'
        f"<fills>{fills}</fills><borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>"
        f"<cellXfs>{styles}</cellXfs>"
        '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    )
