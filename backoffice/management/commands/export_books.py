from argparse import ArgumentParser, ArgumentTypeError
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from backoffice.books.files import export
from backoffice.management import exporting
from shop.values.times import FIRST_YEAR, LAST_YEAR


def day(text: str) -> date:
    try:
        if FIRST_YEAR <= (read := date.fromisoformat(text)).year <= LAST_YEAR:
            return read
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a day of the calendar, written like 2026-11-30")


class Command(BaseCommand):
    help = "Writes every charge, refund and chargeback of these days, with a row for each tax rate."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a .csv or .xlsx file")
        each: dict[str, Any] = {"type": day, "required": True, "metavar": "DATE"}
        parser.add_argument("--from", dest="first", help="the first day", **each)
        parser.add_argument("--to", dest="last", help="the last day, which is included", **each)

    def handle(self, *args: Any, file: Path, first: date, last: date, **options: Any) -> None:
        if last < first:
            raise CommandError("--to is before --from.")
        exporting.write(file, partial(export, first=first, last=last))
