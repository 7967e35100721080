"""A quick look at a workbook's bytes, so that a small file cannot cost minutes or gigabytes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO
from zipfile import ZipFile

from backoffice.imports.table import MAX_ROWS, TOO_MANY_ROWS
from shop.errors import Invalid

MB = 1024 * 1024
MAX_UNPACKED = 200 * MB
MAX_RATIO = 200  # real sheets unpack to about ten times their size
MAX_PIECE = 8 * MB  # the parser holds a row, a string or any other whole part in memory
MAX_PIECES = 2_000_000

NEVER_READ = re.compile(r"xl/(media|drawings|embeddings|pivot|calcChain|externalLinks|comments)")
PIECE_END = re.compile(rb"</(?:\w+:)?(?:row|si)>")
VALUE = re.compile(rb"</(?:\w+:)?(?:v|is)>")
FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
UNCALCULATED = re.compile(rb'fullCalcOnLoad="(?:1|true)"')

BLOATED = (
    f"The workbook unpacks to more than the limit ({MAX_UNPACKED // MB} MB, or {MAX_RATIO} times "
    f"its size, or {MAX_PIECE // MB} MB a row). Save the sheet alone, or as CSV."
)


@dataclass
class Survey:
    most_rows: int = 1  # of any sheet, empty ones apart
    has_formulas: bool = False
    uncalculated: bool = False  # its writer left the formulas for a spreadsheet to work out


def survey(archive: ZipFile) -> Survey:
    """`zipfile` never unpacks more than a part's stated size, so those sizes can be trusted."""
    parts = archive.infolist()
    unpacked, packed = sum(p.file_size for p in parts), sum(p.compress_size for p in parts)
    if unpacked > min(MAX_UNPACKED, max(MAX_PIECE, MAX_RATIO * packed)):
        raise Invalid(BLOATED)
    found, pieces = Survey(), 0
    for part in (part for part in parts if not NEVER_READ.match(part.filename)):
        filled_rows = 0
        with archive.open(part) as file:
            for batch in _pieces(file):
                pieces += len(batch)
                filled_rows += sum(1 for piece in batch if VALUE.search(piece))
                if filled_rows > MAX_ROWS + 1:
                    raise Invalid(TOO_MANY_ROWS)
                xml = b"".join(batch)
                if pieces > MAX_PIECES or b"<!ENTITY" in xml:
                    raise Invalid(BLOATED)
                found.has_formulas |= bool(FORMULA.search(xml))
                found.uncalculated |= bool(UNCALCULATED.search(xml))
        found.most_rows = max(found.most_rows, filled_rows)
    return found


def _pieces(file: IO[bytes]) -> Iterator[list[bytes]]:
    rest = b""
    while chunk := file.read(MB):
        *whole, rest = PIECE_END.split(rest + chunk)
        if len(rest) > MAX_PIECE:
            raise Invalid(BLOATED)
        yield whole
    yield [rest]
