"""Pages of a table that may be too long to count."""

from typing import Any

from django.core.paginator import Paginator
from django.utils.functional import cached_property

COUNTED_AHEAD = 10_000


class AtLeast(int):
    def __str__(self) -> str:
        return f"{int(self):,}+"


class CountsAhead(Paginator[Any]):
    """Counts only so far past the page being read, so every page can still be reached."""

    def __init__(self, rows: Any, per_page: int, *, reading: int) -> None:
        super().__init__(rows, per_page)
        self.rows = rows
        self.most = (reading - 1) * per_page + COUNTED_AHEAD

    @cached_property
    def count(self) -> int:
        found: int = self.rows.order_by().values("pk")[: self.most + 1].count()
        return AtLeast(self.most) if found > self.most else found
