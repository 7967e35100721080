"""Debts that arise after checkout, such as a return's. Beat follows each refund until it ends."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from payments import bookkeeping, refunding
from payments.models import LONGEST_WAIT, Debt, Payment, Refund
from saga import barrier
from saga.outcomes import Answers, Straggler
from shop.background.backoff import by_age
from shop.db import bulk, clock

BATCH_SIZE = 50
SOONEST, LATEST = timedelta(seconds=10), timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Owe:
    order_id: UUID
    amount: int
    actor: str


def record_debts(debts: Mapping[UUID, Owe]) -> Answers:
    """A return's step. Each debt is given under its return's id, and counts once."""

    def record(new: list[Debt]) -> None:
        owe([debts[each.pk] for each in new if each.amount])
        for each in new:
            each.accept("The refund is requested." if each.amount else "Nothing to refund.")

    return barrier.do([Debt(pk=id, amount=debt.amount) for id, debt in debts.items()], record)


def debts(return_ids: Collection[UUID]) -> dict[UUID, int]:
    return {each.pk: each.amount for each in bulk.fetch(Debt, return_ids)}


def refundable(order_id: UUID, amounts: Mapping[UUID, int]) -> int:
    """What may still be promised after these returns, whether or not their debts are recorded.

    Under the payment's lock, a debt is either recorded and in the balance, or neither.
    """
    with barrier.locked(Payment, [order_id]) as (payment,):
        coming = sum(amounts.values()) - sum(debts(amounts).values())
        return max(payment.balance.refundable - coming, 0)


def owe(debts: Sequence[Owe]) -> None:
    """Add to what each payment owes, never past its amount, and request that refund."""
    with bookkeeping.opened({debt.order_id for debt in debts}) as opened:
        books = {book.payment.order_id: book for book in opened}
        for debt in debts:
            book = books[debt.order_id]
            payable = book.balance.payable
            book.promise(debt.amount)
            if amount := book.balance.payable - payable:
                book.request(amount, actor=debt.actor)


def retry(order_ids: Collection[UUID], *, actor: str, in_saga: bool = False) -> set[UUID]:
    """Request again whatever is unpaid. Returns the orders for which something will be sent.

    `in_saga` says that their sagas are undoing the charge, and need only be got past a refusal.
    """
    with bookkeeping.opened(order_ids) as books:
        return {book.payment.order_id for book in books if _retry(book, actor, in_saga)}


def _retry(book: bookkeeping.Book, actor: str, in_saga: bool) -> bool:
    payable = book.balance.payable
    if in_saga:
        return bool(payable and (book.bounced or book.barred) and book.add(payable, actor=actor))
    ours = [refund for refund in book.at_gateway if refund.kind == Refund.Kind.GATEWAY]
    for refund in ours:
        refund.follow_at = clock.now()
    if payable:
        book.request(payable, actor=actor)
    return bool(payable or ours)


def follow() -> None:
    """Send or ask after each refund that is due, less often the older it is."""
    now = clock.now()
    due = Refund.objects.filter(follow_at__lte=now).order_by("follow_at")
    batch = list(due.values_list("payment_id", flat=True)[:BATCH_SIZE])
    if not (order_ids := set(batch)):
        return
    with bookkeeping.opened(order_ids) as books:
        for book in books:
            _put_off(book, now)
    for answer in refunding.repay(order_ids, new_attempts=False).values():
        if isinstance(answer, Straggler):
            answer.conclude()
    if len(batch) == BATCH_SIZE:
        bookkeeping.follower.notify()


def _put_off(book: bookkeeping.Book, now: datetime) -> None:
    """One look falls at the moment that a refund becomes overdue, and that one tells of it."""
    for refund in book.refunds:
        if refund.follow_at is None:
            continue
        overdue_at = refund.created_at + LONGEST_WAIT
        if refund.follow_at <= overdue_at <= now:
            book.announce("payment.refund_pending", refund)
        later = now + by_age(now - refund.created_at, SOONEST, LATEST)
        refund.follow_at = min(later, overdue_at) if now < overdue_at else later
