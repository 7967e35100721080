"""Refunds of dispatched orders. No saga runs for these, so beat follows each until it ends."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.utils import timezone

from payments import refunding, refunds
from payments.models import Refund
from shop.outcomes import Straggler

BATCH_SIZE = 50
SOONEST, LATEST = timedelta(seconds=10), timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class Owe:
    order_id: UUID
    amount: int
    actor: str


def owe(debts: Sequence[Owe]) -> None:
    """Add to what each payment owes, never past its amount, and request that refund."""
    with refunds.opened({debt.order_id for debt in debts}) as opened:
        books = {book.payment.order_id: book for book in opened}
        for debt in debts:
            book = books[debt.order_id]
            if amount := min(debt.amount, book.payment.amount - book.payment.owed):
                book.payment.owed += amount
                book.add(amount, actor=debt.actor, follow_at=timezone.now())


def retry(order_ids: Collection[UUID], *, actor: str) -> None:
    """Request again whatever a failed refund has left unpaid."""
    with refunds.opened(order_ids) as books:
        for book in books:
            if book.uncovered:
                book.add(book.uncovered, actor=actor, follow_at=timezone.now())


def follow() -> None:
    """Send or ask after each refund that is due, less often the older it is."""
    now = timezone.now()
    due = Refund.objects.filter(follow_at__lte=now).order_by("follow_at")
    order_ids = set(due.values_list("payment_id", flat=True)[:BATCH_SIZE])
    if not order_ids:
        return
    with refunds.opened(order_ids) as books:
        for refund in (r for book in books for r in book.refunds if r.follow_at):
            refund.follow_at = now + min(max((now - refund.created_at) / 2, SOONEST), LATEST)
    for answer in refunding.repay(order_ids, new_attempts=False).values():
        if isinstance(answer, Straggler):
            answer.conclude()
