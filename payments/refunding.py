"""Giving the money back: cancel the payment at the provider, or refund it if it went through."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from uuid import UUID

from payments import bookkeeping, disputes, gateway, gateway_events
from payments.charging import note, still_processing
from payments.gateway import GatewayError, RemoteDispute, RemotePayment, RemoteRefund
from payments.models import LONGEST_WAIT, OutboxEvent, Payment, Refund
from saga import barrier
from saga.calls import exchange
from saga.outcomes import Answers, Done, Failed, Outcome, Refused, Waiting
from shop.errors import describe
from shop.values import money

READY_TO_REFUND = Waiting("The payment went through.", at_once=True)


@dataclass(frozen=True, slots=True)
class Reply:
    refunds: Sequence[RemoteRefund]
    disputed: Sequence[RemoteDispute]
    before: disputes.Standing


def refund(order_ids: Sequence[UUID]) -> Answers:
    """The saga's undo. Done only when the payment is known to be void, or nothing is owed."""
    with barrier.entered([Payment(order_id=order_id) for order_id in order_ids]) as payments:
        OutboxEvent.publish(p.event("payment.recalled") for p in payments if _is_in_flight(p))
        for payment in payments:
            payment.state = Payment.State.UNDONE
            payment.void |= not payment.reference
        answers: Answers = {payment.order_id: _after_cancel(payment) for payment in payments}
    cancels = {
        payment.order_id: partial(gateway.named(payment.gateway).cancel, payment.reference)
        for payment in payments
        if not (payment.void or payment.charged)
    }
    answers |= exchange(cancels, _commit_cancels)
    return answers | repay([id for id, answer in answers.items() if answer is READY_TO_REFUND])


def repay(order_ids: Collection[UUID], *, new_attempts: bool = True) -> Answers:
    """Bring each payment's refunds up to what it owes, and ask after those that are open."""
    if not order_ids:
        return {}
    with bookkeeping.opened(order_ids) as books:
        for book in books:
            if new_attempts and book.balance.payable and not (book.bounced or book.barred):
                book.add(book.balance.payable)
    calls = {book.payment.order_id: partial(_send, book) for book in books if book.at_gateway}
    resting: Answers = {book.payment.order_id: _progress(book) for book in books}
    return resting | exchange(calls, _commit_refunds)


def _is_in_flight(payment: Payment) -> bool:
    return payment.state == Payment.State.OPEN and payment.is_processing


def _commit_cancels(replies: Mapping[UUID, RemotePayment | Exception]) -> dict[UUID, Outcome]:
    outcomes: dict[UUID, Outcome] = {}
    events = []
    with barrier.locked(Payment, replies) as payments:
        for payment in payments:
            reply = replies[payment.order_id]
            try:
                if isinstance(reply, Exception):
                    raise GatewayError(reply)
                events += note(payment, reply)
                outcomes[payment.order_id] = _after_cancel(payment)
            except GatewayError as error:
                outcomes[payment.order_id] = Failed(describe(error))
        OutboxEvent.publish(events)
    return outcomes


def _after_cancel(payment: Payment) -> Outcome:
    if payment.charged:
        payment.promised = payment.amount
        return READY_TO_REFUND
    if payment.void:
        return Done("Nothing was charged.")
    if payment.processing_since:
        return still_processing(payment)
    return Waiting("The gateway has yet to cancel the payment.", payment.created_at + LONGEST_WAIT)


def _send(book: bookkeeping.Book) -> Reply:
    provider, reference = gateway.named(book.payment.gateway), book.payment.reference
    sent = [provider.refund(reference, key=each.id, amount=each.amount) for each in book.ours]
    before = disputes.standing(book.disputes)
    # Someone else's refund is pending. That, or a dispute, may also be why ours failed.
    if book.ours != book.at_gateway or any(r.state is gateway.RefundState.FAILED for r in sent):
        listed = provider.refunds(reference)
        return Reply(sent + listed, gateway.disputes_of(provider, reference), before)
    return Reply(sent, [], before)


def _commit_refunds(replies: Mapping[UUID, Reply | Exception]) -> dict[UUID, Outcome]:
    outcomes: dict[UUID, Outcome] = {}
    with bookkeeping.opened(replies) as books:
        for book in books:
            reply = replies[book.payment.order_id]
            if isinstance(reply, Exception):
                outcomes[book.payment.order_id] = Failed(describe(reply))
            else:
                book.absorb(reply.refunds)
                if not disputes.absorb(book, reply.disputed, before=reply.before):
                    gateway_events.report(book.payment.gateway, book.payment.reference)
                if not book.balance.owed:  # by another road, so no saga will ask after these again
                    for refund in book.ours:
                        book.follow(refund)
                outcomes[book.payment.order_id] = _progress(book)
    return outcomes


def _progress(book: bookkeeping.Book) -> Outcome:
    if not book.balance.owed:
        return Done(_settlement(book.payment))
    if book.by_hand:
        return Refused("by_hand", f"{book.by_hand.actor} has taken this refund over.")
    if waiting := book.at_gateway:
        return Waiting("The refund is pending.", waiting[0].created_at + LONGEST_WAIT)
    if book.bounced or book.barred:
        return Refused("refund_failed", f"The refund failed: {book.refunds[-1].detail}")
    failures = [r.detail for r in book.refunds if r.status == Refund.Status.FAILED]
    return Failed(f"The refund failed: {failures[-1]}" if failures else "A refund is owed.")


def _settlement(payment: Payment) -> str:
    refunded, withdrawn = (
        money.plain(amount, payment.currency) for amount in (payment.refunded, payment.withdrawn)
    )
    if not payment.withdrawn:
        return f"Refunded {refunded}."
    rest = f"Refunded {refunded}" if payment.refunded else "Nothing to refund"
    return f"{rest}: the buyer's bank has taken back {withdrawn}."
