"""Taking the money: open the payment, store its reference, confirm it, commit the result."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from django.conf import settings

from payments import gateway
from payments.gateway import Charge, Gateway, GatewayError, GatewayRefusal, RemotePayment, State
from payments.models import OutboxEvent, Payment
from saga import barrier
from saga.calls import exchange
from saga.outcomes import Answers, Awaited, Failed, Outcome, Refused, Waiting
from shop.background.backoff import backoff, by_age
from shop.db import clock
from shop.errors import describe
from shop.values import money

READY_TO_CONFIRM = Waiting("Payment opened.", at_once=True)
OVERTAKEN = Waiting("Another attempt has opened the payment.", at_once=True)
LAPSED = Waiting("The gateway's page has expired, so a new one is needed.", at_once=True)
EXPIRED = Refused("payment_expired", "The payment was not completed in time.")
SOONEST_POLL, LATEST_POLL = timedelta(seconds=2), timedelta(hours=6)
SOONEST_FOR_BUYER_SECONDS, LATEST_FOR_BUYER_SECONDS = 30, 300


def charge(commands: Sequence[Charge]) -> Answers:
    charges = {command.order_id: command for command in commands}
    drafts = [
        Payment(
            order_id=c.order_id,
            amount=c.amount,
            currency=c.currency,
            gateway=settings.SHOP_PAYMENTS,
        )
        for c in commands
    ]
    with barrier.entered(drafts) as payments:
        undecided = {p.order_id: p for p in payments if p.state == Payment.State.OPEN}
    answers: Answers = {p.order_id: p.answer() for p in payments if p.order_id not in undecided}
    references: dict[UUID, str] = {}
    commit = partial(_commit, references)
    answers |= exchange({id: _look(p, charges[id]) for id, p in undecided.items()}, commit)
    confirms = {
        id: partial(gateway.named(undecided[id].gateway).confirm, references[id], charges[id])
        for id, answer in answers.items()
        if answer is READY_TO_CONFIRM
    }
    return answers | exchange(confirms, commit)


def deadline(order_id: UUID) -> datetime | None:
    """When the buyer's time to pay ends."""
    payment = Payment.objects.filter(pk=order_id).first()
    return _expires_at(payment) if payment else None


def note(payment: Payment, remote: RemotePayment) -> list[OutboxEvent]:
    """Keep what the provider says of the money, whatever the saga wants by now."""
    if not _is_ours(payment, remote):
        raise GatewayError(
            f"{remote.reference} is {money.plain(remote.amount, remote.currency)} for order "
            f"{remote.order_id}, which is not this payment."
        )
    payment.void |= remote.state is State.CANCELLED
    if remote.state is State.PROCESSING and not (payment.processing_since or payment.charged):
        payment.processing_since = clock.now()
        return [payment.event("payment.processing")]
    if remote.state is not State.PAID or payment.charged:
        return []
    payment.charged, payment.charge_reference = True, remote.charge_reference
    payment.charged_at = clock.now()
    return [payment.event("payment.charged")]


def still_processing(payment: Payment, action_url: str = "") -> Waiting:
    since = payment.processing_since or payment.created_at
    return Waiting(
        "The gateway is still processing the payment.",
        since + timedelta(seconds=settings.SHOP_PAYMENT_PROCESSING_SECONDS),
        EXPIRED,
        action_url,
        poll_seconds=by_age(clock.now() - since, SOONEST_POLL, LATEST_POLL).total_seconds(),
    )


def _waiting_for_buyer(payment: Payment, action_url: str) -> Waiting:
    """The gateway's event, or the buyer's return, wakes it. A poll only makes up for a lost one."""
    age = (clock.now() - payment.created_at).total_seconds()
    soonest = min(SOONEST_FOR_BUYER_SECONDS, settings.SHOP_PAYMENT_WINDOW_SECONDS / 10)
    pause = backoff([max(age, soonest)], 1, at_most=LATEST_FOR_BUYER_SECONDS)
    return Waiting(
        "Waiting for the buyer.",
        _expires_at(payment),
        EXPIRED,
        action_url,
        on=Awaited.BUYER,
        poll_seconds=pause.total_seconds(),
    )


def _is_ours(payment: Payment, remote: RemotePayment) -> bool:
    ours = (payment.reference, payment.order_id, payment.amount, payment.currency)
    return ours == (remote.reference, remote.order_id, remote.amount, remote.currency)


def _expires_at(payment: Payment) -> datetime:
    return payment.created_at + timedelta(seconds=settings.SHOP_PAYMENT_WINDOW_SECONDS)


def _look(payment: Payment, command: Charge) -> Callable[[], RemotePayment]:
    provider = gateway.named(payment.gateway)
    if payment.reference:
        return partial(_resume, provider, payment, command)
    return partial(provider.open, command, expires_at=_expires_at(payment))


def _resume(provider: Gateway, payment: Payment, command: Charge) -> RemotePayment:
    """One call for both: a slow read leaves its cohort, and would never get as far as a confirm."""
    remote = provider.read(payment.reference)
    if remote.state is State.OPEN and _is_ours(payment, remote):
        return provider.confirm(payment.reference, command)
    return remote


def _commit(
    references: dict[UUID, str], replies: Mapping[UUID, RemotePayment | Exception]
) -> dict[UUID, Outcome]:
    """Store the replies, and tell `references` which reference each payment now has."""
    events: list[OutboxEvent] = []
    with barrier.locked(Payment, replies) as payments:
        outcomes = {p.order_id: _absorb(p, replies[p.order_id], events) for p in payments}
        OutboxEvent.publish(events)
    references.update({payment.order_id: payment.reference for payment in payments})
    return outcomes


def _absorb(
    payment: Payment, reply: RemotePayment | Exception, events: list[OutboxEvent]
) -> Outcome:
    # Another worker decided it, or an undo came, during our call. An undo that found no
    # reference cancelled nothing, so ours must never be stored, confirmed or shown to the buyer.
    if payment.state != Payment.State.OPEN:
        return payment.answer()
    if isinstance(reply, GatewayRefusal):
        return _decline(payment, str(reply), events)
    if isinstance(reply, Exception):
        return Failed(describe(reply))
    if payment.reference not in ("", reply.reference):
        return OVERTAKEN
    if reply.lapsed and clock.now() < _expires_at(payment):
        payment.reference = ""  # it can never be paid, so it is safe to forget
        return LAPSED
    payment.reference = reply.reference
    try:
        events += note(payment, reply)
    except GatewayError as error:
        return Failed(describe(error))
    return _decide(payment, reply, events)


def _decide(payment: Payment, reply: RemotePayment, events: list[OutboxEvent]) -> Outcome:
    match reply.state:
        case State.OPEN:
            return READY_TO_CONFIRM
        case State.DECLINED:
            return _decline(payment, reply.message or "The payment was declined.", events)
        case State.PAID:
            payment.accept(f"Charged {money.plain(payment.amount, payment.currency)}.")
        case State.CANCELLED if reply.message:
            return _decline(payment, reply.message, events)
        case State.CANCELLED:
            payment.refuse(EXPIRED.code, EXPIRED.detail)
        case State.NEEDS_BUYER:
            return _waiting_for_buyer(payment, reply.action_url)
        case State.PROCESSING:
            return still_processing(payment, reply.action_url)
    return payment.answer()


def _decline(payment: Payment, message: str, events: list[OutboxEvent]) -> Outcome:
    payment.refuse("payment_declined", message)
    events.append(payment.event("payment.declined", message=message))
    return payment.answer()
