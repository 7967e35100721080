"""What `import_products` and `import_stock` share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from tqdm import tqdm

from backoffice.imports import columns, headers, importing
from backoffice.imports.report import Faulty, Report, counted
from backoffice.imports.table import MAX_BYTES, Controls, Options
from shop.db.connections import OUTAGES
from shop.errors import Rejected, describe

MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}
FLAGS = Controls(
    encoding="state its encoding (such as --encoding cp1252)",
    decimal="state the decimal mark (--decimal point or --decimal comma)",
    sheet="Name one (--sheet NAME)",
    columns='match its headings to columns (such as --column "Item no.=sku")',
)


@contextmanager
def explaining_failure(path: Path, *, outcome: str) -> Iterator[None]:
    try:
        yield
    except Rejected as error:
        problems = error.problems if isinstance(error, Faulty) else []
        raise CommandError("\n".join([f"{error} {outcome}", *map(str, problems)])) from None
    except OSError as error:
        raise CommandError(f"{path}: {error.strerror}.") from None
    except OUTAGES as error:
        raise CommandError(
            f"A database is busy, away or not migrated. Try again. {describe(error)}"
        ) from None


def match(text: str) -> tuple[str, str]:
    heading, sign, column = text.rpartition("=")
    if not (sign and heading.strip()):
        raise ArgumentTypeError('write the heading and then its column: "Item no.=sku"')
    if column.strip() and headers.column_named(column) not in headers.MATCHABLE:
        raise ArgumentTypeError(f"{column!r} is not one of {', '.join(headers.MATCHABLE)}")
    return heading, headers.column_named(column)


class ImportCommand(BaseCommand):
    kind: str

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a CSV or XLSX file")
        parser.add_argument("--dry-run", action="store_true", help="show what would change")
        parser.add_argument("--encoding", default="", help="of a CSV file (default: Unicode)")
        parser.add_argument(
            "--decimal",
            choices=MARKS,
            metavar="{point,comma}",
            help="the decimal mark, for a file that does not show it",
        )
        parser.add_argument("--sheet", default="", help="which sheet, if several would do")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            type=match,
            metavar="HEADING=COLUMN",
            help="read a heading as this column, or with HEADING= ignore it; can be repeated",
        )

    def handle(self, *args: Any, file: Path, dry_run: bool, **given: Any) -> None:
        options = Options(
            encoding=given["encoding"],
            decimal=MARKS.get(given["decimal"], ""),
            sheet=given["sheet"],
            columns=dict(given["column"]),
            controls=FLAGS,
        )
        with (
            explaining_failure(file, outcome="Nothing was imported."),
            file.open("rb") as opened,
            tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}", disable=None, leave=False) as bar,
        ):

            def progress(share: float) -> None:
                bar.update(share - bar.n)

            work = importing.run(
                self.kind,
                opened.read(MAX_BYTES + 1),
                source=file.name.encode(errors="replace").decode(),
                actor="command line",
                options=options,
                dry_run=dry_run,
                progress=progress,
            )
        self._print(work.report, dry_run)

    def _print(self, report: Report, dry_run: bool) -> None:
        if report.origin:
            self.stdout.write(f"Read as an export from {report.origin}.")
        if dry_run:
            for change in report.changes:
                self.stdout.write(f"Row {change.row}, {change.sku}: {change.what}")
            if more := report.changing - len(report.changes):
                self.stdout.write(f"… and {more} more.")
        if report.outdated:
            self.stdout.write(
                f"Cells left alone: {report.outdated}. They are as exported, and the shop has "
                "changed since. To put them back, delete the export check column."
            )
        if report.ignored:
            self.stdout.write(f"Columns ignored: {', '.join(report.ignored)}.")
        if report.notes:
            self.stdout.write("\n  ".join(["Not carried over as it was:", *report.notes]))
        if report.new_groups or report.changed_groups:
            groups = f"{report.new_groups} new, {report.changed_groups} changed"
            self.stdout.write(f"Groups of variants: {groups}.")
        if report.unstocked:
            have = "has" if report.unstocked == 1 else "have"
            self.stdout.write(f"{counted(report.unstocked, 'new product')} {have} no stock yet.")
        if any(column in report.left for column in columns.of("stock")):
            self.stdout.write("The file's stock column is read by `shop import_stock`.")
        note = " Dry run: nothing was saved." if dry_run else ""
        self.stdout.write(f"{importing.KINDS[self.kind].label}: {report}.{note}")
