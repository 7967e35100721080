"""A provider's news is only ever a prompt to go and read."""

from collections.abc import Collection, Sequence
from uuid import UUID

from django.db import transaction

from payments import bookkeeping
from payments.gateway import RemoteDispute, RemoteRefund
from payments.models import Dispute, OutboxEvent, Payment
from shop.db import bulk


@transaction.atomic(using="payments")
def announce_update(order_ids: Collection[UUID]) -> None:
    """Wakes the sagas that are waiting on these payments."""
    OutboxEvent.publish(OutboxEvent.about(order_id, "payment.updated") for order_id in order_ids)


def record_aftermath(
    order_id: UUID,
    reference: str,
    remote_refunds: Sequence[RemoteRefund],
    disputes: Sequence[RemoteDispute],
) -> bool:
    """Keep what has been read of a charge. False if its saga has yet to hear that it was paid."""
    with bookkeeping.opened([order_id]) as books:
        if not books:
            return True  # money that is not in our books is the audit's to report
        book, payment = books[0], books[0].payment
        if not (payment.charged and payment.is_called(reference)):
            return payment.charged or payment.void
        book.absorb(remote_refunds)
        if book.events and payment.state == Payment.State.UNDONE:
            book.events.append(OutboxEvent.about(order_id, "payment.updated"))
        for each in disputes:
            dispute = Dispute(reference=each.reference, payment=payment, amount=each.amount)
            if bulk.insert([dispute], skip_existing=True):
                book.events.append(
                    payment.event("payment.disputed", each.amount, message=each.message)
                )
    return True
