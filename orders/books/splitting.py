"""Which rates each refund and chargeback of one order bears. Nothing here touches a database.

The movements are replayed in order, and each sees only what came before it, so nothing that happens
later can change its split.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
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
        # And the rates that it was booked at, which are those that it comes back at.
        self.booked: dict[tuple[str, str], Remainder] = defaultdict(Remainder)

    def split(self, moved: payments.Moved) -> Split:
        self._set_aside_for_returns(moved.at)
        key, amount = (moved.kind, moved.reference), abs(moved.amount)
        taken, booked = self.taken[key], self.booked[key]
        if moved.amount > 0:
            parts = _move(amount, reversed(taken), taken, self.held)
            return Split(self._made_up_to(amount, booked.take(amount)), tuple(parts))
        parts = _move(amount, self._sources(moved), self.held, taken)
        taxes = self._made_up_to(amount, [each for part in parts.values() for each in part])
        booked.add(taxes)
        return Split(summed(negated(taxes)), tuple(parts))

    def _made_up_to(self, amount: int, taxes: Sequence[TaxTotal]) -> tuple[TaxTotal, ...]:
        """A bank can take back what was refunded already."""
        rest = in_proportion(amount - sum(each.gross for each in taxes), self.order.taxes)
        return summed([*taxes, *rest])

    def _set_aside_for_returns(self, now: datetime) -> None:
        while self.coming and self.coming[0][0] <= now:
            _, each = self.coming.popleft()
            shares = lines.totals(lines.returned(self.order, each))
            with self._before_banks() as rest:
                self.held[each.id] = Remainder(rest.take(each.amount, preferably=shares))

    @contextmanager
    def _before_banks(self) -> Iterator[Remainder]:
        """A chargeback leaves the sale standing, so a return keeps its credit note's rates."""
        banks = [taken for (kind, _), taken in self.taken.items() if kind == "chargeback"]
        lent = [(taken, taken[None].gross) for taken in banks if None in taken]
        for taken, amount in lent:
            _move(amount, [None], taken, self.held)
        yield self.held[None]
        for taken, amount in lent:
            _move(amount, [None], self.held, taken)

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
