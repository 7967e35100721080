"""Confirmed and cancelled orders over time, as bars that a template can draw."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count, pairwise

from django.utils import timezone

from backoffice.console.finding import first_numbers_at, for_each, orders_url, placed_between
from orders.models import Status

SERIES = (Status.CONFIRMED, Status.CANCELLED)
LABELS_ON_AXIS = 6
# One status at a time, so that `orders_by_status` answers alone.
COUNT = """
    SELECT count(*) FROM orders_order WHERE status = column1 AND number >= column2
    AND number < column3
"""


@dataclass(frozen=True, slots=True)
class Period:
    title: str
    bars: int
    width: timedelta
    label_format: str

    def edges(self, now: datetime) -> list[datetime]:
        """The bars' bounds, on round local times. The last bar holds `now`."""
        local = timezone.localtime(now)
        midnight = local.replace(hour=0, minute=0, second=0, microsecond=0)
        last = local - (local - midnight) % self.width
        if self.width < timedelta(days=1):  # days follow the wall clock, and hours do not
            last = last.replace(fold=local.fold).astimezone(UTC)
        return [last + self.width * bar for bar in range(1 - self.bars, 2)]


PERIODS = {
    "hour": Period("hour", 30, timedelta(minutes=2), "%H:%M"),
    "day": Period("24 hours", 24, timedelta(hours=1), "%H:%M"),
    "month": Period("30 days", 30, timedelta(days=1), "%b %d"),
}


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    on_axis: bool
    counts: dict[str, int]  # by status
    url: str


@dataclass(frozen=True, slots=True)
class Chart:
    bars: list[Bar]
    top: int
    first_number: int  # of the orders that it covers

    def total(self, status: str) -> int:
        return sum(bar.counts[status] for bar in self.bars)


def draw(period: Period, edges: list[datetime]) -> Chart:
    """Orders are counted by when they were placed."""
    spans = pairwise(numbers := first_numbers_at(edges))
    counts = iter(for_each([(each.value, *span) for span in spans for each in SERIES], COUNT))
    bars = [
        Bar(
            label=timezone.localtime(start).strftime(period.label_format),
            on_axis=index % (period.bars // LABELS_ON_AXIS) == 0,
            counts={status.value: next(counts) for status in SERIES},
            url=orders_url(placed=placed_between(start, end)),
        )
        for index, (start, end) in enumerate(pairwise(edges))
    ]
    return Chart(bars, _round_up(max(sum(bar.counts.values()) for bar in bars)), numbers[0])


def _round_up(tallest: int) -> int:
    """A round top for the scale, whose half is a whole number."""
    tops = (step * 10**power for power in count() for step in (2, 4, 6, 8, 10))
    return int(next(top for top in tops if top >= tallest))
