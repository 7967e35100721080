"""The folder that mail goes to when there is no mail server."""

import re
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings

from shop.db import clock

KEPT = timedelta(days=30)
NAME = re.compile(r"\d{8}-\d{6}-\d+\.log")  # as Django names them: the folder may hold other things


def written() -> list[Path]:
    return [p for p in Path(settings.EMAIL_FILE_PATH).glob("*.log") if NAME.fullmatch(p.name)]


def prune() -> None:
    oldest = (clock.now() - KEPT).timestamp()
    for path in written():
        with suppress(FileNotFoundError):  # an erasure has emptied it
            if path.stat().st_mtime < oldest:
                path.unlink()
