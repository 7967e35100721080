"""A payment's refunds, together. Every change to one is made here, under the payment's lock."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from payments.gateway import RemoteRefund
from payments.models import OutboxEvent, Payment, Refund
from saga import barrier
from shop.db import bulk

Kind, Status = Refund.Kind, Refund.Status


@dataclass
class Book:
    payment: Payment
    refunds: list[Refund] = field(default_factory=list)  # oldest first
    events: list[OutboxEvent] = field(default_factory=list)

    @property
    def covered(self) -> int:
        """What has been paid back, or may yet be: only a failure frees an amount for a new try."""
        return sum(refund.amount for refund in self.refunds if refund.status != Status.FAILED)

    @property
    def uncovered(self) -> int:
        return max(self.payment.owed - self.covered, 0)

    @property
    def at_gateway(self) -> list[Refund]:
        """The open refunds there, ours or someone else's."""
        return [r for r in self.refunds if r.kind != Kind.BY_HAND and r.status in Refund.OPEN]

    @property
    def bounced(self) -> bool:
        """The bank sent the latest refund back. It would the next, so an operator decides."""
        return bool(self.refunds) and self.refunds[-1].bounced

    @property
    def by_hand(self) -> Refund | None:
        """The refund that an operator has taken over and not yet recorded."""
        taken = (r for r in self.refunds if r.kind == Kind.BY_HAND and r.status in Refund.OPEN)
        return next(taken, None)

    def add(self, amount: int, **fields: Any) -> Refund:
        self.refunds.append(Refund(payment_id=self.payment.pk, amount=amount, **fields))
        return self.refunds[-1]

    def absorb(self, remotes: Iterable[RemoteRefund]) -> None:
        """Take in the provider's word on refunds, ours or someone else's."""
        for remote in remotes:
            refund = self._matching(remote) or self.add(remote.amount, kind=Kind.OUTSIDE)
            if refund.reference and not remote.reference:
                continue  # this call was refused, but another had made the refund
            refund.reference = remote.reference
            self.advance(refund, Status(remote.state), remote.message)
        # A refund that someone else made counts as owed, and stays so if the bank sends it back.
        self.payment.owed = min(max(self.payment.owed, self.covered), self.payment.amount)

    def advance(self, refund: Refund, status: Refund.Status, detail: str = "") -> None:
        """Statuses only move on, in their declared order, so a stale reply changes nothing."""
        if Status.values.index(status) <= Status.values.index(refund.status):
            return
        was_paid = refund.status == Status.SUCCEEDED
        refund.bounced = (refund.status, status) == (Status.PENDING, Status.FAILED)
        retried = any(other.status == Status.FAILED for other in self.refunds)
        refund.status, refund.detail = status, detail or refund.detail
        if status not in Refund.OPEN:
            refund.follow_at = None
        paid = (other.amount for other in self.refunds if other.status == Status.SUCCEEDED)
        self.payment.refunded = sum(paid)
        # While a saga is undoing the charge it retries by itself, and one event says so.
        unattended = was_paid or refund.bounced or self.payment.state != Payment.State.UNDONE
        if status == Status.SUCCEEDED:
            self.announce("payment.refunded", refund)
        elif status == Status.PENDING and refund.kind == Kind.OUTSIDE:
            self.announce("payment.refund_pending", refund)
        elif status == Status.FAILED and (unattended or not retried):
            self.announce("payment.refund_failed", refund, message=detail, final=unattended)

    def announce(self, type: str, refund: Refund, **data: object) -> None:
        self.events.append(self.payment.event(type, refund.amount, kind=refund.kind, **data))

    def _matching(self, remote: RemoteRefund) -> Refund | None:
        """A key finds only a refund that is unanswered: a second under one key is more money."""
        for refund in self.refunds:
            if remote.reference and refund.status != Status.REQUESTED:
                if refund.reference == remote.reference:
                    return refund
            elif refund.id == remote.key:
                return refund
        return None


@contextmanager
def opened(order_ids: Collection[UUID]) -> Iterator[list[Book]]:
    """A transaction that holds these payments, and saves what is done to their books."""
    with barrier.locked(Payment, order_ids) as payments:
        books = {payment.order_id: Book(payment) for payment in payments}
        stored = bulk.fetch(Refund, books, by="payment_id")
        for refund in sorted(stored, key=lambda refund: refund.created_at):
            books[refund.payment_id].refunds.append(refund)
        yield list(books.values())
        known = {refund.id for refund in stored}
        bulk.update(stored, ["status", "reference", "detail", "actor", "bounced", "follow_at"])
        bulk.insert([r for book in books.values() for r in book.refunds if r.id not in known])
        OutboxEvent.publish(event for book in books.values() for event in book.events)
