from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from backoffice.imports.exporting import export
from backoffice.management import exporting


class Command(BaseCommand):
    help = "Writes every product and its stock in the columns that the imports read."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", type=Path, nargs="?", help="a .csv or .xlsx file (default: print CSV)"
        )

    def handle(self, *args: Any, file: Path | None, **options: Any) -> None:
        exporting.write(file, export)
