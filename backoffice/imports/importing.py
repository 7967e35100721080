"""An import: read the whole file, check every row, and only then save, in one transaction."""

from backoffice.imports import csv_files
from backoffice.imports.comparing import Import, Preview
from backoffice.imports.products import ProductImport
from backoffice.imports.report import Progress, part
from backoffice.imports.stock import StockImport
from backoffice.imports.table import MAX_BYTES, TOO_LARGE, Options
from shop.errors import Invalid

KINDS: dict[str, type[Import]] = {
    "products": ProductImport,
    "stock": StockImport,
}

SAVING = 0.9  # the last progress reported before anything changes
ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how XLSX and the older XLS files begin


def run(
    kind: str,
    content: bytes,
    *,
    source: str,
    actor: str,
    options: Options,
    dry_run: bool,
    progress: Progress,
    preview: Preview | None = None,
) -> Import:
    """Raises `Rejected`, having changed nothing, unless the whole file can go in."""
    if len(content) > MAX_BYTES:
        raise Invalid(TOO_LARGE)
    if content.startswith(OLE):
        raise Invalid("This is an XLS file, or has a password. Save it as plain XLSX or as CSV.")
    read, share = csv_files.read, 0.2
    if content.startswith(ZIP):
        from backoffice.imports import xlsx_files

        read, share = xlsx_files.read, 0.7
    table = read(content, KINDS[kind].columns, options, part(progress, 0, share))
    del content  # up to 50 MB that nothing reads again

    work = KINDS[kind](table, options, preview)
    work.check(part(progress, share, 1 if dry_run else SAVING))
    table.problems.raise_if_any(table.header.matchable)
    if not dry_run:
        progress(SAVING)
        work.save(actor=actor, source=source)
        table.problems.raise_if_any(table.header.matchable)
    return work
