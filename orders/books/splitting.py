"""Which rates each refund and chargeback of one order bears. Nothing here touches a database.

The movements are replayed in order, and each sees only what came before it, so nothing that happens
later can change its split.
"""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from orders.invoices import lines
from orders.models import Order, Return
from orders.remainder import Remainder, in_proportion, negated
from orders.taxes import TaxTotal, summed
from payments import contract as payments


@dataclass(frozen=True, slots=True)
class Split:
    taxes: tuple[TaxTotal, ...]  # signed as the movement is
    sources: tuple[UUID | None, ...]  # the returns that it pays, and None for the rest of the order


class Replay:
    def __init__(self, order: Order, returns: Iterable[Return]) -> None:
        self.order = order
        accepted = sorted((each.accepted_at, each.pk, each) for each in returns if each.accepted_at)
        self.coming = deque((at, each) for at, _, each in accepted)
        # The money that the shop holds: what is owed to each return, and the rest.
        self.held: dict[UUID | None, Remainder] = {None: Remainder(order.taxes)}
        # What each refund or dispute has taken from those, in case it comes back.
        self.taken: dict[tuple[str, str], dict[UUID | None, Remainder]] = defaultdict(dict)

    def split(self, moved: payments.Moved) -> Split:
        self._set_aside_for_returns(moved.at)
        taken, amount = self.taken[moved.kind, moved.reference], abs(moved.amount)
        if moved.amount < 0:
            parts = _move(amount, self._sources(moved), self.held, taken)
        else:
            parts = _move(amount, reversed(taken), taken, self.held)
        taxes = [each for part in parts.values() for each in part]
        # A bank can take back what was refunded already.
        taxes += in_proportion(amount - sum(each.gross for each in taxes), self.order.taxes)
        return Split(summed(negated(taxes) if moved.amount < 0 else taxes), tuple(parts))

    def _set_aside_for_returns(self, now: datetime) -> None:
        while self.coming and self.coming[0][0] <= now:
            _, each = self.coming.popleft()
            shares = lines.totals(lines.returned(self.order, each))
            self.held[each.id] = Remainder(self.held[None].take(each.amount, preferably=shares))

    def _sources(self, moved: payments.Moved) -> list[UUID | None]:
        """A refund pays the return of its very amount, or else the oldest. A bank knows of none."""
        returns = [id for id in self.held if id]
        if moved.kind != "refund":
            return [None, *returns]
        return [*sorted(returns, key=lambda id: self.held[id].gross != -moved.amount), None]


def _move(
    amount: int,
    sources: Iterable[UUID | None],
    out_of: dict[UUID | None, Remainder],
    into: dict[UUID | None, Remainder],
) -> dict[UUID | None, tuple[TaxTotal, ...]]:
    parts = {}
    for source in sources:
        if part := out_of[source].take(amount):
            parts[source] = part
            into.setdefault(source, Remainder()).add(part)
            amount -= sum(each.gross for each in part)
    return parts
