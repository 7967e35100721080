"""What the commands that write a file share."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile

from django.core.management.base import CommandError

from backoffice.imports.command import explaining_failure


def write(file: Path | None, export: Callable[..., None]) -> None:
    """Through a draft, so that a database that fails halfway does not cost an earlier export.

    `export` is given the draft and a `format`. With no file, CSV is printed.
    """
    if (format := file.suffix[1:].lower() if file else "csv") not in ("csv", "xlsx"):
        raise CommandError("The file's name must end in .csv or .xlsx.")
    failing = explaining_failure(file or Path("output"), outcome="Nothing was exported.")
    with failing, TemporaryFile() as draft:
        export(draft, format=format)
        draft.seek(0)
        if file:
            with file.open("wb") as target:
                shutil.copyfileobj(draft, target)
        else:
            shutil.copyfileobj(draft, sys.stdout.buffer)
