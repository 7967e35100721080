"""Tax, rate by rate. Nothing here touches a database.

A rate is known by its percentage as text, such as "19" or "8.25". What bears no tax is at "0", so
an order's rates always add up to its total.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from catalog.contract import Tax
from orders.rounding import half_up, spread
from shop.values.numbers import plain_percent

UNTAXED = "0"
# Real rates are far more often whole, or halves and quarters, than their neighbours are.
LIKELY_STEPS = [Decimal(s) for s in ("1", ".5", ".25", ".125", ".1", ".05", ".01", ".001")]


@dataclass(frozen=True, slots=True)
class TaxTotal:
    percent: str
    net: int
    tax: int

    @property
    def gross(self) -> int:
        return self.net + self.tax


@dataclass(frozen=True, slots=True)
class Taxable:
    percent: str
    amount: int  # after its discount
    undiscounted: int = 0

    @classmethod
    def of(cls, rule: Tax, tax_class: str, price: int, discount: int) -> Taxable:
        return cls(plain_percent(rule.percent_for(tax_class)), price - discount, price)


def levy(
    lines: Sequence[Taxable], shipping: int, rule: Tax, *, unit: int
) -> tuple[list[int], tuple[TaxTotal, ...]]:
    """Each line's tax, and the totals. Tax is rounded once for each rate, and then spread."""
    taxed = [*lines, *_shipping_by_rate(lines, shipping, rule)]
    dues, totals = [0] * len(taxed), []
    for percent in {each.percent for each in taxed}:
        places = [at for at, each in enumerate(taxed) if each.percent == percent]
        amounts = [taxed[at].amount for at in places]
        tax = half_up(_tax_on(sum(amounts), Decimal(percent), included=rule.included), unit)
        for at, due in zip(places, spread(tax, amounts), strict=True):
            dues[at] = due
        totals.append(TaxTotal(percent, sum(amounts) - tax * rule.included, tax))
    return dues[: len(lines)], summed(totals)


def summed(totals: Iterable[TaxTotal]) -> tuple[TaxTotal, ...]:
    """One for each rate, the highest first."""
    sums: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for each in totals:
        sums[each.percent][0] += each.net
        sums[each.percent][1] += each.tax
    return tuple(TaxTotal(p, *sums[p]) for p in sorted(sums, key=Decimal, reverse=True))


def reconstruct(total: int, tax: int, untaxed: int, *, included: bool) -> tuple[TaxTotal, ...]:
    """For an order that had one rate, and recorded only its amounts."""
    net = total - tax - untaxed
    taxed = TaxTotal(_likely_percent(net, tax, included=included), net, tax)
    return (taxed, TaxTotal(UNTAXED, untaxed, 0)) if untaxed else (taxed,)


def _likely_percent(net: int, tax: int, *, included: bool) -> str:
    """The roundest that gives this tax."""
    exact = Decimal(100 * tax) / max(net, 1)
    for step in LIKELY_STEPS:
        percent = half_up(exact / step) * step
        if half_up(_tax_on(net + tax * included, percent, included=included)) == tax:
            return plain_percent(percent)
    return plain_percent(round(exact, 4))


def _shipping_by_rate(lines: Sequence[Taxable], shipping: int, rule: Tax) -> list[Taxable]:
    """In proportion to the discounted lines or, if those come to nothing, to their prices."""
    if not shipping:
        return []
    if not rule.on_shipping:
        return [Taxable(UNTAXED, shipping)]
    percents = sorted({line.percent for line in lines}, key=Decimal, reverse=True)
    paid = [sum(line.amount for line in lines if line.percent == p) for p in percents]
    priced = [sum(line.undiscounted for line in lines if line.percent == p) for p in percents]
    weights = next(each for each in (paid, priced, [1] * len(percents)) if any(each))
    return list(map(Taxable, percents, spread(shipping, weights), strict=True))


def _tax_on(amount: int, percent: Decimal, *, included: bool) -> Decimal:
    return amount * percent / (100 + percent if included else 100)
