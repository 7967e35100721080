"""Loyalty points: the saga's pair, spend and give back, and the other ways a balance changes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import F, OuterRef, Subquery, Sum
from django.db.models.functions import Coalesce

from promotions.models import Account, PointsEntry, Settlement, Spending
from saga import barrier
from saga.outcomes import Answers
from shop.db import bulk, once
from shop.errors import Conflict
from shop.values.findings import Finding

Kind = PointsEntry.Kind


@dataclass(frozen=True, slots=True)
class Spend:
    order_id: UUID
    customer: str
    points: int


@dataclass(frozen=True, slots=True)
class Sale:
    order_id: UUID
    customer: str
    total: int


def spend(commands: Sequence[Spend]) -> Answers:
    drafts = [Spending(order_id=c.order_id, customer=c.customer, points=c.points) for c in commands]
    return barrier.do(drafts, _take)


def give_back(order_ids: Sequence[UUID]) -> Answers:
    return barrier.undo(Spending, order_ids, _return, detail="Points returned.")


def earn(sales: Sequence[Sale]) -> None:
    """Credit a share of each total less its returns so far, inside the caller's transaction."""
    with ledger({sale.customer for sale in sales}) as (_, move):
        settled = settlements_of([sale.order_id for sale in sales])
        for sale in sales:
            if points := earned_on(sale.total - sum(s.refund for s in settled[sale.order_id])):
                move(sale.customer, Kind.EARNED, points, order_id=sale.order_id)


def earned_on(amount: int) -> int:
    return int(amount * settings.SHOP_POINTS_PERCENT / 100)


def settlements_of(order_ids: Collection[UUID]) -> dict[UUID, list[Settlement]]:
    """Read these under the accounts' locks, which every return takes."""
    found = defaultdict(list)
    for each in bulk.fetch(Settlement, order_ids, by="order_id"):
        if each.state == each.State.DONE:
            found[each.order_id].append(each)
    return found


def adjust(customer: str, change: int, *, actor: str, reason: str, key: str = "") -> bool:
    """Grant or remove points. False if the actor has made this adjustment under this key."""
    notes = {"actor": actor, "reason": reason, "key": key}
    with once.keyed(PointsEntry), ledger([customer]) as (accounts, move):
        if once.entered(PointsEntry, customer=customer, points=change, **notes):
            return False
        if accounts[customer].balance + change < 0:
            raise Conflict(f"{customer} has only {accounts[customer].balance} points.")
        move(customer, Kind.ADJUSTED, change, **notes)
    return True


def audit() -> Iterator[Finding]:
    """Each balance that is not the sum of its entries."""
    entries = PointsEntry.objects.filter(customer=OuterRef("customer")).values("customer")
    total = Coalesce(Subquery(entries.annotate(total=Sum("points")).values("total")), 0)
    unbalanced = Account.objects.annotate(total=total).exclude(balance=F("total"))
    for account in unbalanced.order_by("customer"):
        message = f"has {account.balance} points, but their ledger sums to {account.total}"
        yield Finding(message, subject=f"Customer {account.customer}")
    orphans = PointsEntry.objects.exclude(customer__in=Account.objects.values("customer"))
    for customer in orphans.order_by("customer").values_list("customer", flat=True).distinct():
        yield Finding("has a points ledger, but no balance", subject=f"Customer {customer}")


@contextmanager
def ledger(
    customers: Collection[str],
) -> Iterator[tuple[Mapping[str, Account], Callable[..., None]]]:
    """The accounts, locked, and the one way to change them."""
    bulk.insert([Account(customer=each) for each in sorted(customers)], skip_existing=True)
    accounts = {each.customer: each for each in bulk.fetch(Account, customers, lock=True)}
    entries = []

    def move(customer: str, kind: str, points: int, **notes: Any) -> None:
        accounts[customer].balance += points
        entries.append(PointsEntry(customer=customer, kind=kind, points=points, **notes))

    yield accounts, move
    bulk.update(list(accounts.values()), ["balance"])
    bulk.insert(entries)


def _take(spendings: list[Spending]) -> None:
    with ledger({each.customer for each in spendings}) as (accounts, move):
        for each in spendings:
            if (balance := accounts[each.customer].balance) < each.points:
                message = f"Not enough points: {each.points} wanted, {balance} available."
                each.refuse("points_refused", message)
            else:
                move(each.customer, Kind.SPENT, -each.points, order_id=each.order_id)
                each.accept(f"{each.points} points spent.")


def _return(spendings: list[Spending]) -> None:
    with ledger({each.customer for each in spendings}) as (_, move):
        settled = settlements_of([each.order_id for each in spendings])
        for each in spendings:
            if left := each.points - sum(s.returned for s in settled[each.order_id]):
                move(each.customer, Kind.RETURNED, left, order_id=each.order_id)
