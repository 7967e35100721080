"""What a row held at some moment, as a checksum for each cell: "k1f0c93ab p77d1e204".

An export carries them in a column, where they follow their row through sorting, filtering and any
change of format. A preview stores them for the cells that it would change.
"""

import re
from collections.abc import Mapping
from typing import Any
from zlib import crc32

from backoffice.imports.columns import COLUMNS

WELL_FORMED = re.compile(r"(?:[a-zA-Z][0-9a-f]{8}(?: |$))+")


def of(values: Mapping[str, Any]) -> str:
    return " ".join(_mark(column, value) for column, value in values.items())


def covers(marks: str, column: str) -> bool:
    return any(mark[0] == COLUMNS[column].letter for mark in marks.split())


def held(marks: str, column: str, value: Any) -> bool:
    return _mark(column, value) in marks.split()


def _mark(name: str, value: Any) -> str:
    column = COLUMNS[name]
    return f"{column.letter}{crc32(column.comparable(value).encode()):08x}"
