"""SQLite's text index only marks an entry as gone, until it merges the segments that hold it."""

import time

from django.db import connections

MERGE = "INSERT INTO orders_search (orders_search, rank) VALUES ('merge', %s)"
PAGES = 500  # at a time, since writing holds the whole database
PAUSE_SECONDS = 0.1  # as long as SQLite lets a waiting writer sleep


def purge() -> None:
    """Merge them all. A negative count starts that, and a positive one carries it on."""
    if connections["orders"].vendor != "sqlite":
        return
    _merge(-PAGES)
    while _merge(PAGES):
        time.sleep(PAUSE_SECONDS)


def _merge(pages: int) -> bool:
    """False if there was nothing to do, so that the command itself was the only change."""
    with connections["orders"].cursor() as cursor:
        (before,) = cursor.execute("SELECT total_changes()").fetchone()
        cursor.execute(MERGE, [pages])
        (after,) = cursor.execute("SELECT total_changes()").fetchone()
    return bool(after - before > 1)
