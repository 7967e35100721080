import shutil
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from django.core.management import BaseCommand, CommandError

from backoffice.imports.command import explaining_failure
from backoffice.imports.exporting import FORMATS, export


class Command(BaseCommand):
    help = "Writes every product and its stock in the columns that the imports read."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", type=Path, nargs="?", help="a .csv or .xlsx file (default: print CSV)"
        )

    def handle(self, *args: Any, file: Path | None, **options: Any) -> None:
        format = file.suffix[1:].lower() if file else "csv"
        if format not in FORMATS:
            raise CommandError("The file's name must end in .csv or .xlsx.")
        # Through a draft, so that a database that fails halfway does not cost an earlier export.
        with (
            explaining_failure(file or Path("output"), outcome="Nothing was exported."),
            TemporaryFile() as draft,
        ):
            export(draft, format=format)
            draft.seek(0)
            if file:
                with file.open("wb") as target:
                    shutil.copyfileobj(draft, target)
            else:
                shutil.copyfileobj(draft, sys.stdout.buffer)
