"""A payment's books. Every change to its refunds and disputes is made here, under its lock."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db import transaction

from payments.balance import Balance
from payments.gateway import RemoteRefund
from payments.models import Dispute, Movement, OutboxEvent, Payment, Refund
from saga import barrier
from shop.background.trigger import task_trigger
from shop.db import bulk, clock

Kind, Status = Refund.Kind, Refund.Status

follower = task_trigger("payments.tasks.follow_refunds")


@dataclass
class Book:
    payment: Payment
    refunds: list[Refund] = field(default_factory=list)  # oldest first
    disputes: list[Dispute] = field(default_factory=list)
    movements: list[Movement] = field(default_factory=list)  # only new ones, like events
    events: list[OutboxEvent] = field(default_factory=list)

    @property
    def balance(self) -> Balance:
        return self.payment.balance

    @property
    def at_gateway(self) -> list[Refund]:
        """The open refunds there, ours or someone else's."""
        return [r for r in self.refunds if r.kind != Kind.BY_HAND and r.status in Refund.OPEN]

    @property
    def ours(self) -> list[Refund]:
        """Those of the open refunds at the gateway that the shop asked for."""
        return [refund for refund in self.at_gateway if refund.kind == Kind.GATEWAY]

    @property
    def bounced(self) -> bool:
        """The bank sent the latest refund back. It would the next, so an operator decides."""
        return bool(self.refunds) and self.refunds[-1].bounced

    @property
    def by_hand(self) -> Refund | None:
        """The refund that an operator has taken over and not yet recorded."""
        taken = (r for r in self.refunds if r.kind == Kind.BY_HAND and r.status in Refund.OPEN)
        return next(taken, None)

    @property
    def barred(self) -> bool:
        """The gateway refused the latest refund of a disputed payment, and would the next."""
        latest = self.refunds[-1] if self.refunds else None
        refused = latest and (latest.kind, latest.status) == (Kind.GATEWAY, Status.FAILED)
        return bool(refused and self.balance.withdrawn)

    def promise(self, amount: int) -> None:
        """Owe this much more, on top of whatever a bank has taken, and never past the charge."""
        payment, balance = self.payment, self.balance
        spare = balance.back + balance.under_way - balance.promised
        payment.set_apart = min(max(balance.set_apart, spare), balance.withdrawn)
        payment.promised = min(balance.promised + amount, payment.amount)

    def add(self, amount: int, **fields: Any) -> Refund:
        fields |= {"amount": amount, "created_at": clock.now()}
        self.refunds.append(Refund(payment_id=self.payment.pk, **fields))
        self.add_up()
        return self.refunds[-1]

    def request(self, amount: int, *, actor: str = "") -> None:
        """Add a refund that is sent, and followed to its end, whether or not a saga is running."""
        self.follow(self.add(amount, actor=actor))

    def follow(self, refund: Refund) -> None:
        if not refund.followed:
            refund.follow_at = clock.now()
            transaction.on_commit(follower.notify, using="payments")

    def absorb(self, remotes: Iterable[RemoteRefund]) -> None:
        """Take in the provider's word on refunds, ours or someone else's."""
        known = len(self.refunds)
        for remote in remotes:
            refund = self._matching(remote) or self.add(remote.amount, kind=Kind.OUTSIDE)
            if refund.reference and not remote.reference:
                continue  # this call was refused, but another had made the refund
            refund.reference = remote.reference
            self.advance(refund, Status(remote.state), remote.message)
        # A refund that someone else made is a promise, and stays one if the bank sends it back.
        payment = self.payment
        outside = sum(r.amount for r in self.refunds[known:] if r.status != Status.FAILED)
        if (more := min(outside, payment.refunded + payment.under_way - payment.promised)) > 0:
            payment.promised = min(payment.promised + more, payment.amount)

    def advance(self, refund: Refund, status: Refund.Status, detail: str = "") -> None:
        """Statuses only move on, in their declared order, so a stale reply changes nothing."""
        if Status.values.index(status) <= Status.values.index(refund.status):
            return
        was_paid, followed = refund.status == Status.SUCCEEDED, refund.followed
        refund.bounced = (refund.status, status) == (Status.PENDING, Status.FAILED)
        retried = any(other.status == Status.FAILED for other in self.refunds)
        refund.status, refund.detail = status, detail or refund.detail
        if status not in Refund.OPEN:
            refund.follow_at = None
        self.add_up()
        if was_paid:
            self.move(Movement.Kind.REFUND, refund.amount, refund.reference)
        # While a saga is undoing the charge it retries by itself, and one event says so.
        attended = self.payment.state == Payment.State.UNDONE and refund.kind == Kind.GATEWAY
        final = not attended or was_paid or followed or refund.bounced
        if status == Status.SUCCEEDED:
            self.move(Movement.Kind.REFUND, -refund.amount, refund.reference)
            self.announce("payment.refunded", refund)
        elif status == Status.PENDING and refund.kind == Kind.OUTSIDE:
            self.announce("payment.refund_pending", refund)
        elif status == Status.PENDING and attended:
            self.announce("payment.refund_started", refund)
        elif status == Status.FAILED and (final or not retried):
            self.announce("payment.refund_failed", refund, message=detail, final=final)

    def add_up(self) -> None:
        payment = self.payment
        payment.refunded = sum(r.amount for r in self.refunds if r.status == Status.SUCCEEDED)
        payment.under_way = sum(r.amount for r in self.refunds if r.status in Refund.OPEN)
        payment.withdrawn = sum(dispute.withdrawn for dispute in self.disputes)
        payment.set_apart = min(payment.set_apart, payment.withdrawn)

    def move(self, kind: Movement.Kind, amount: int, reference: str) -> Movement:
        moved = Movement(payment_id=self.payment.pk, kind=kind, amount=amount, reference=reference)
        self.movements.append(moved)
        return moved

    def announce(self, type: str, refund: Refund, **data: object) -> None:
        about = {"kind": refund.kind, "reference": refund.reference}
        self.events.append(self.payment.event(type, refund.amount, **about, **data))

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
        refunds = bulk.fetch(Refund, books, by="payment_id")
        disputes = bulk.fetch(Dispute, books, by="payment_id")
        for refund in sorted(refunds, key=lambda refund: refund.created_at):
            books[refund.payment_id].refunds.append(refund)
        for dispute in disputes:
            books[dispute.payment_id].disputes.append(dispute)
        yield list(books.values())
        bulk.update(refunds, ["status", "reference", "detail", "actor", "bounced", "follow_at"])
        bulk.update(disputes, ["status", "amount", "detail"])
        bulk.insert([r for book in books.values() for r in book.refunds if r._state.adding])
        bulk.insert([d for book in books.values() for d in book.disputes if d._state.adding])
        bulk.insert([movement for book in books.values() for movement in book.movements])
        OutboxEvent.publish(event for book in books.values() for event in book.events)
