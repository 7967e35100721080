"""The books, added up by country and rate."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from orders.books import Entry

SUMS = ("charge", "refund", "chargeback", "gross", "net", "tax")


@dataclass(frozen=True, slots=True)
class Total:
    currency: str
    country: str  # both empty for the sum of a currency's other rows
    percent: str
    amounts: list[int]  # as SUMS lists them


def totals(entries: Iterable[Entry]) -> tuple[list[Total], list[Total]]:
    """By country and rate, and in all."""
    sums: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for entry in entries:
        row = sums[entry.currency, entry.country, entry.percent]
        row[entry.kind] += entry.gross
        row["gross"] += entry.gross
        row["net"] += entry.net
        row["tax"] += entry.tax
    keys = sorted(sums, key=lambda key: (*key[:2], -Decimal(key[2] or 0)))
    whole: dict[str, Counter[str]] = defaultdict(Counter)
    for key in keys:
        whole[key[0]].update(sums[key])
    return (
        [Total(*key, [sums[key][name] for name in SUMS]) for key in keys],
        [Total(currency, "", "", [row[name] for name in SUMS]) for currency, row in whole.items()],
    )
