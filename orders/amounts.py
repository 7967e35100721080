"""What was paid for each part of an order, and what a return gives back.

An order's total is made of parts: each line, and shipping at each tax rate. Every cent of a refund
is set against a part, and none gives back more than was paid for it, so neither does any rate.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from orders.models import Order, Return
from orders.rounding import scaled, spread
from orders.taxes import TaxTotal, summed


@dataclass(slots=True)
class Part:
    sku: str  # empty for shipping
    quantity: int
    amount: int  # with its tax, and after its discount
    tax: int
    points: int  # that were spent on it
    percent: str


@dataclass(frozen=True, slots=True)
class Share:
    part: str
    quantity: int
    amount: int  # with its tax
    tax: int
    points: int = 0
    goodwill: bool = False  # set against a part that is not coming back


def parts(order: Order) -> dict[str, Part]:
    added = not order.tax_included
    discounts = [item["discount"] for item in order.items]
    points = spread(order.points - order.points_on_shipping, discounts)
    found = {}
    for index, item in enumerate(order.lines):
        paid = item["amount"] - item["discount"] + item["tax"] * added
        found[f"line:{index}"] = Part(
            item["sku"], item["quantity"], paid, item["tax"], points[index], item["tax_percent"]
        )
    return found | _shipping(order, found.values())


def _shipping(order: Order, lines: Iterable[Part]) -> dict[str, Part]:
    """It is what the lines leave of each rate."""
    goods = [TaxTotal(line.percent, line.tax - line.amount, -line.tax) for line in lines]
    rest = summed([*order.taxes, *goods])
    rates = [rate for rate in rest if rate.gross] or rest[:1]
    points = spread(order.points_on_shipping, [rate.gross or 1 for rate in rates])
    names = [f"shipping:{rate.percent}" for rate in rates] if rates[1:] else ["shipping"]
    return {
        name: Part("", 1, rate.gross, rate.tax, spent, rate.percent)
        for name, rate, spent in zip(names, rates, points, strict=True)
    }


def left(order: Order, returns: Sequence[Return]) -> dict[str, Part]:
    """What these returns have left of each part."""
    rest = parts(order)
    for share in (share for each in returns for share in each.shares):
        part = rest[share["part"]]
        part.quantity -= share["quantity"]
        part.amount -= share["amount"]
        part.tax -= share["tax"]
        part.points -= share["points"]
    return rest


class Valuation:
    """Of these units and perhaps shipping, after the earlier returns. Rounds to `unit`.

    Running sums are rounded, not each return, so the last one leaves nothing.
    """

    def __init__(
        self,
        order: Order,
        earlier: Sequence[Return],
        units: Mapping[str, int],
        *,
        shipping: bool = False,
        unit: int = 1,
    ) -> None:
        self.paid, self.left = parts(order), left(order, earlier)
        self.coming = self._pick(Counter(units), shipping)
        so_far = sum(self._running(name, part.amount) for name, part in self.paid.items())
        self.worth = max(scaled(so_far, 1, unit) * unit - sum(e.worth for e in earlier), 0)
        self.points = {name: self._points(name) for name in self.coming}

    def shares(self, amount: int) -> list[dict[str, Any]]:
        """What is beyond their worth, or what is left of them, is goodwill on all the rest."""
        claims = [self._claim(name) for name in self.coming]
        due = spread(min(amount, self.worth) if any(claims) else 0, claims)
        rest = {name: Part(**asdict(part)) for name, part in self.left.items()}
        shares = [
            Share(name, quantity, *_take(rest[name], wanted), self.points[name])
            for (name, quantity), wanted in zip(self.coming.items(), due, strict=True)
        ]
        goodwill = amount - sum(share.amount for share in shares)
        spare = spread(goodwill, [part.amount for part in rest.values()])
        shares += [
            Share(name, 0, *_take(part, wanted), goodwill=True)
            for (name, part), wanted in zip(rest.items(), spare, strict=True)
            if wanted
        ]
        return [asdict(share) for share in shares]

    def _pick(self, wanted: Counter[str], shipping: bool) -> dict[str, int]:
        """Where lines share a SKU, the first comes back first."""
        picked = {}
        for name, part in self.left.items():
            picked[name] = min(wanted[part.sku] if part.sku else int(shipping), part.quantity)
            wanted[part.sku] -= picked[name]
        return {name: quantity for name, quantity in picked.items() if quantity}

    def _running(self, name: str, whole: int, *, with_these: bool = True) -> int:
        """The share of `whole` that belongs to this part's units which have come back."""
        quantity = self.paid[name].quantity
        back = quantity - self.left[name].quantity + self.coming.get(name, 0) * with_these
        return scaled(whole, back, quantity)

    def _claim(self, name: str) -> int:
        whole = self.paid[name].amount
        return self._running(name, whole) - self._running(name, whole, with_these=False)

    def _points(self, name: str) -> int:
        spent = self.paid[name].points
        return max(self._running(name, spent) - (spent - self.left[name].points), 0)


def _take(part: Part, wanted: int) -> tuple[int, int]:
    """Takes what it can from the part. Returns that amount, and the tax in it."""
    amount = min(wanted, part.amount)
    tax = scaled(part.tax, amount, part.amount) if amount else 0
    part.amount, part.tax = part.amount - amount, part.tax - tax
    return amount, tax
