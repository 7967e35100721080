"""What is left of a sum, rate by rate, as parts of it go back. Credit notes and the books both
work this way, so they agree. Nothing here touches a database."""

from collections.abc import Iterable, Sequence

from orders.rounding import scaled, spread
from orders.taxes import TaxTotal, summed


class Remainder:
    """No rate ever gives more net, or more tax, than it holds."""

    def __init__(self, totals: Iterable[TaxTotal] = ()) -> None:
        self.totals = summed(totals)

    @property
    def gross(self) -> int:
        return sum(each.gross for each in self.totals)

    def add(self, part: Iterable[TaxTotal]) -> None:
        self.totals = summed([*self.totals, *part])

    def take(self, amount: int, *, preferably: Sequence[TaxTotal] = ()) -> tuple[TaxTotal, ...]:
        """As much of the amount as is left: those very parts if it can, or else in proportion."""
        if sum(each.gross for each in preferably) == amount and self._holds(preferably):
            part = summed(preferably)
        else:
            part = in_proportion(min(amount, self.gross), self.totals)
        self.add(negated(part))
        return part

    def _holds(self, part: Iterable[TaxTotal]) -> bool:
        return all(min(t.net, t.tax) >= 0 for t in summed([*self.totals, *negated(part)]))


def in_proportion(amount: int, totals: Sequence[TaxTotal]) -> tuple[TaxTotal, ...]:
    shares = spread(amount, [each.gross for each in totals])
    return tuple(
        TaxTotal(each.percent, gross - tax, tax)
        for each, gross in zip(totals, shares, strict=True)
        if gross
        for tax in [scaled(each.tax, gross, each.gross)]
    )


def negated(totals: Iterable[TaxTotal]) -> list[TaxTotal]:
    return [TaxTotal(each.percent, -each.net, -each.tax) for each in totals]
