"""Shop's own file, and any other that has a row for each SKU."""

from collections.abc import Iterator

from backoffice.imports.columns import COLUMNS
from backoffice.imports.table import Dialect, Options, Row, Table


def rows(table: Table, options: Options) -> Iterator[Row]:
    for record in table.drain():
        yield Row(record.number, dict(zip(table.places, record.cells, strict=True)))


DIALECT = Dialect(
    origin="",
    recognises=lambda headings: True,
    fields={
        heading: name
        for name, column in COLUMNS.items()
        for heading in (name.replace("_", " "), *column.synonyms)
    },
    sources={},
    numeric=[name for name, column in COLUMNS.items() if column.numeric],
    rows=rows,
)
