"""A refund paid outside the gateway, in two steps so that the buyer is never paid twice."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from payments import bookkeeping, gateway, refunding
from payments.gateway import GatewayError
from payments.models import Payment, Refund
from shop.errors import Conflict


def take_over(order_id: UUID, *, actor: str, reason: str) -> int:
    """Stop automatic attempts, and return the amount that the operator must now pay.

    Refused unless the gateway shows that no refund of that amount is paid, pending or unresolved.
    """
    payment = Payment.objects.filter(pk=order_id, charged=True).first()
    if payment is None:
        raise Conflict("Nothing is known to have been charged for this order.")
    refunding.repay([order_id], new_attempts=False)  # learn how earlier attempts ended
    try:
        remotes = gateway.named(payment.gateway).refunds(payment.reference)
    except GatewayError as error:
        raise Conflict(f"The gateway cannot show whether it has refunded this: {error}") from None
    with bookkeeping.opened([order_id]) as (book,):
        book.absorb(remotes)  # commits even if the take-over is then refused
    with bookkeeping.opened([order_id]) as (book,):
        if book.by_hand:
            raise Conflict(f"{book.by_hand.actor} has already taken this refund over.")
        if book.at_gateway:
            raise Conflict("A refund is pending or unresolved at the gateway. Wait for its result.")
        if not book.uncovered:
            raise Conflict("No refund is owed on this order.")
        return int(
            book.add(book.uncovered, kind=Refund.Kind.BY_HAND, actor=actor, detail=reason).amount
        )


def record(order_id: UUID, *, actor: str, reason: str) -> None:
    """The operator has paid. `reason` says how, such as a bank transfer's reference."""
    with _taken_over(order_id) as (book, refund):
        refund.actor = actor
        book.advance(refund, Refund.Status.SUCCEEDED, reason)


def hand_back(order_id: UUID, *, actor: str, reason: str) -> None:
    """The operator has not paid and will not, so automatic attempts may start again."""
    with _taken_over(order_id) as (_, refund):
        refund.status, refund.detail = Refund.Status.FAILED, f"Handed back by {actor}: {reason}"


@contextmanager
def _taken_over(order_id: UUID) -> Iterator[tuple[bookkeeping.Book, Refund]]:
    with bookkeeping.opened([order_id]) as books:
        if not books or not (refund := books[0].by_hand):
            raise Conflict("No refund of this order is taken over.")
        yield books[0], refund
