"""Money that leaves with no return, by a chargeback or a refund made at the gateway, takes the
points that it earned with it. Unlike a return's, it can come back, and then they do too."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db import transaction

from promotions import points, returns
from promotions.models import PointsEntry, Reversal
from shop.db import bulk
from shop.db.strays import strays
from shop.values.findings import Finding

Kind = PointsEntry.Kind


@dataclass(frozen=True, slots=True)
class Reverse:
    order_id: UUID
    customer: str
    total: int
    unreturned: int  # the total less returns
    amount: int  # how much of that has gone back all the same


@transaction.atomic(using="promotions")
def reverse(commands: Sequence[Reverse]) -> None:
    """Each says how its order stands now, so the caller must give one order's in their order."""
    known = {each.pk for each in bulk.fetch(Reversal, [c.order_id for c in commands])}
    if not (commands := [c for c in commands if c.amount or c.order_id in known]):
        return
    customers = returns.accounts_of({c.order_id: c.customer for c in commands})
    with points.ledger(set(customers.values())):
        Reversal.objects.bulk_create(
            [Reversal(c.order_id, c.total, c.unreturned, c.amount) for c in commands],
            update_conflicts=True,
            unique_fields=["order_id"],
            update_fields=["unreturned", "amount"],
        )
    follow(customers)


def follow(customers: Mapping[UUID, str]) -> None:
    """Bring these orders' points into line, in a transaction that holds their accounts."""
    if not (reversals := bulk.fetch(Reversal, customers)):
        return
    ids = [each.pk for each in reversals]
    earned, settled = returns.earnings_of(ids), points.settlements_of(ids)
    with points.ledger({customers[id] for id in ids}) as (accounts, move):
        for each in (each for each in reversals if each.pk in earned):
            account = accounts[customers[each.pk]]
            worth = returns.rate(each.total, earned[each.pk], settled[each.pk])
            due = worth(each.unreturned) - worth(each.unreturned - each.amount)
            # What the balance cannot cover is let off, as it is for a return.
            more = min(max(due - each.due, 0), account.balance)
            revoked = min(each.revoked + more, due)
            if change := each.revoked - revoked:
                kind = Kind.RESTORED if change > 0 else Kind.REVOKED
                move(account.customer, kind, change, order_id=each.pk)
            each.due, each.revoked = due, revoked
    bulk.update(reversals, ["due", "revoked"])


STRAYS = """
    SELECT order_id FROM (
        SELECT order_id, points FROM promotions_pointsentry
        WHERE return_id IS NULL AND kind IN ('revoked', 'restored')
        UNION ALL SELECT order_id, revoked FROM promotions_reversal
    ) AS sides
    GROUP BY order_id HAVING SUM(points) <> 0 ORDER BY order_id
"""


def audit() -> Iterator[Finding]:
    message = "its chargebacks and outside refunds disagree with the points ledger"
    yield from strays("promotions", STRAYS, message)
