"""A return's step: give back the points spent on it, and revoke those that its money earned."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from promotions import points
from promotions.models import PointsEntry, Settlement
from saga import barrier
from saga.outcomes import Answers
from shop.db import bulk
from shop.db.strays import strays
from shop.values.findings import Finding

Kind = PointsEntry.Kind


@dataclass(frozen=True, slots=True)
class Settle:
    return_id: UUID
    order_id: UUID
    customer: str
    total: int  # the order's
    refund: int
    points: int  # to give back


def settle(commands: Sequence[Settle]) -> Answers:
    """If the order has yet to earn, it will earn less. A balance never goes below zero."""
    drafts = [
        Settlement(pk=c.return_id, order_id=c.order_id, refund=c.refund, returned=c.points)
        for c in commands
    ]
    return barrier.do(drafts, partial(_settle, {c.return_id: c for c in commands}))


def settled(return_ids: Collection[UUID]) -> dict[UUID, tuple[int, int]]:
    """The refund that each was settled for, and the points that it gave back."""
    return {each.pk: (each.refund, each.returned) for each in bulk.fetch(Settlement, return_ids)}


def earnings_of(order_ids: Collection[UUID]) -> dict[UUID | None, int]:
    """An order that has earned nothing is left out."""
    earnings = PointsEntry.objects.filter(order_id__in=order_ids, kind=Kind.EARNED, return_id=None)
    return dict(earnings.values_list("order_id", "points"))


def accounts_of(customers: Mapping[UUID, str]) -> dict[UUID, str]:
    """Where each order's points are. An erasure renames the account before it renames the order."""
    entries = PointsEntry.objects.filter(order_id__in=customers).values_list("order_id", "customer")
    return dict(customers) | {id: customer for id, customer in entries.order_by("pk") if id}


def rate(total: int, earned: int, earlier: Sequence[Settlement]) -> Callable[[int], int]:
    """What an order would have earned on another amount, even if the shop's rate has changed."""
    basis = total - sum(each.refund for each in earlier if not each.after_earning)
    if points.earned_on(basis) == earned:
        return points.earned_on
    return lambda amount: earned * amount // basis


def _settle(commands: dict[UUID, Settle], new: list[Settlement]) -> None:
    customers = accounts_of({each.order_id: commands[each.pk].customer for each in new})
    with points.ledger(set(customers.values())) as (accounts, move):
        earned, earlier = earnings_of(customers), points.settlements_of(customers)
        for each in new:
            command, about = commands[each.pk], {"order_id": each.order_id, "return_id": each.pk}
            customer = customers[each.order_id]
            if each.returned:
                move(customer, Kind.RETURNED, each.returned, **about)
            if each.order_id in earned:
                due = _unearned(command, earned[each.order_id], earlier[each.order_id])
                each.revoked = min(due, accounts[customer].balance)
                each.after_earning = True
            if each.revoked:
                move(customer, Kind.REVOKED, -each.revoked, **about)
            each.accept(f"{each.returned} points returned, {each.revoked} revoked.")
            earlier[each.order_id].append(each)


def _unearned(command: Settle, earned: int, earlier: Sequence[Settlement]) -> int:
    worth = rate(command.total, earned, earlier)
    kept = command.total - sum(each.refund for each in earlier)
    return worth(kept) - worth(kept - command.refund)


STRAYS = """
    SELECT order_id FROM (
        SELECT order_id, points FROM promotions_pointsentry WHERE return_id IS NOT NULL
        UNION ALL SELECT order_id, revoked - returned FROM promotions_settlement
    ) AS sides
    GROUP BY order_id HAVING SUM(points) <> 0 ORDER BY order_id
"""


def audit() -> Iterator[Finding]:
    yield from strays("promotions", STRAYS, "its returns disagree with the points ledger")
