"""Text in a CSV file must not run as a formula when a spreadsheet opens it."""

import codecs
import csv
import re
from collections.abc import Iterable
from typing import IO

# Text that already has apostrophes there gets one more, so that reading can always take one away.
FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")


def write_csv(rows: Iterable[Iterable[object]], file: IO[bytes]) -> None:
    """Excel needs the byte-order mark to see UTF-8. In quotes, no semicolon can start a cell."""
    writer = csv.writer(codecs.getwriter("utf-8-sig")(file), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([guarded(c) if isinstance(c, str) else c for c in row] for row in rows)


def guarded(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
