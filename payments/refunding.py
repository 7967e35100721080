"""Giving the money back: cancel the payment at the provider, or refund it if it went through."""

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta
from functools import partial
from uuid import UUID

from payments import bookkeeping, gateway
from payments.charging import note
from payments.gateway import GatewayError, RemotePayment, RemoteRefund
from payments.models import OutboxEvent, Payment, Refund
from saga import barrier
from saga.calls import exchange
from saga.outcomes import Answers, Done, Failed, Outcome, Refused, Waiting
from shop.errors import describe
from shop.values import money

READY_TO_REFUND = Waiting("The payment went through.", at_once=True)
# A refund, or a payment that cannot be cancelled yet, goes to an operator after this long.
LONGEST_WAIT = timedelta(days=2)


def refund(order_ids: Sequence[UUID]) -> Answers:
    """The saga's undo. Done only when the payment is known to be void, or refunded in full."""
    with barrier.entered([Payment(order_id=order_id) for order_id in order_ids]) as payments:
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
            if new_attempts and book.uncovered and not book.bounced:
                book.add(book.uncovered)
    calls = {book.payment.order_id: partial(_send, book) for book in books if book.at_gateway}
    resting: Answers = {book.payment.order_id: _progress(book) for book in books}
    return resting | exchange(calls, _commit_refunds)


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
        payment.owed = payment.amount
        return READY_TO_REFUND
    if payment.void:
        return Done("Nothing was charged.")
    return Waiting(
        "The gateway is still processing the payment.", payment.created_at + LONGEST_WAIT
    )


def _send(book: bookkeeping.Book) -> list[RemoteRefund]:
    provider, reference = gateway.named(book.payment.gateway), book.payment.reference
    ours = [refund for refund in book.at_gateway if refund.kind == Refund.Kind.GATEWAY]
    sent = [provider.refund(reference, key=refund.id, amount=refund.amount) for refund in ours]
    # Someone else's refund is pending, or may be why ours failed.
    if ours != book.at_gateway or any(r.state is gateway.RefundState.FAILED for r in sent):
        return sent + provider.refunds(reference)
    return sent


def _commit_refunds(replies: Mapping[UUID, list[RemoteRefund] | Exception]) -> dict[UUID, Outcome]:
    outcomes: dict[UUID, Outcome] = {}
    with bookkeeping.opened(replies) as books:
        for book in books:
            reply = replies[book.payment.order_id]
            if isinstance(reply, Exception):
                outcomes[book.payment.order_id] = Failed(describe(reply))
            else:
                book.absorb(reply)
                outcomes[book.payment.order_id] = _progress(book)
    return outcomes


def _progress(book: bookkeeping.Book) -> Outcome:
    payment = book.payment
    if payment.refunded >= payment.owed:
        return Done(f"Refunded {money.plain(payment.refunded, payment.currency)}.")
    if book.by_hand:
        return Refused("by_hand", f"{book.by_hand.actor} has taken this refund over.")
    if waiting := book.at_gateway:
        return Waiting("The refund is pending.", waiting[0].created_at + LONGEST_WAIT)
    if book.bounced:
        return Refused("refund_failed", f"The refund failed: {book.refunds[-1].detail}")
    failures = [r.detail for r in book.refunds if r.status == Refund.Status.FAILED]
    return Failed(f"The refund failed: {failures[-1]}" if failures else "A refund is owed.")
