"""A refund paid outside the gateway, in two steps so that the buyer is never paid twice.

Each step names the amount or the refund that the operator was shown, and is checked against the
books under the payment's lock.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from payments import bookkeeping, gateway_events, refunding
from payments.gateway import GatewayError
from payments.models import Payment, Refund
from shop.errors import Conflict
from shop.values import money

Status = Refund.Status


def take_over(order_id: UUID, *, amount: int, actor: str, reason: str) -> UUID:
    """Stop automatic attempts, and return the id of the refund that the operator must now pay.

    Refused unless the gateway shows that none of it is paid, pending, unresolved or disputed.
    """
    payment = Payment.objects.filter(pk=order_id, charged=True).first()
    if payment is None:
        raise Conflict("Nothing is known to have been charged for this order.")
    refunding.repay([order_id], new_attempts=False)  # learn how earlier attempts ended
    try:
        if not gateway_events.refresh(payment):  # commits even if the take-over is then refused
            raise Conflict("A dispute of this payment has just changed. Look at the order again.")
    except GatewayError as error:
        raise Conflict(f"The gateway cannot show whether it has refunded this: {error}") from None
    with bookkeeping.opened([order_id]) as (book,):
        _check_take_over(book, amount)
        return book.add(amount, kind=Refund.Kind.BY_HAND, actor=actor, detail=reason).id


def record(order_id: UUID, refund_id: UUID, *, handed_back: bool, actor: str, reason: str) -> int:
    """The operator has paid, and `reason` says how. Returns the amount.

    Money that has left is recorded even if it is no longer owed, or its refund was handed back.
    `handed_back` is what the operator knew of that.
    """
    with _by_hand(order_id, refund_id) as (book, refund):
        if refund.status == Status.FAILED and not handed_back:
            raise Conflict(f"This refund has changed meanwhile. {refund.detail}")
        refund.status, refund.actor = Status.REQUESTED, actor
        book.advance(refund, Status.SUCCEEDED, reason)
        return int(refund.amount)


def hand_back(order_id: UUID, refund_id: UUID, *, actor: str, reason: str) -> int:
    """Nobody has paid it, so automatic attempts may start again. Returns the amount."""
    with _by_hand(order_id, refund_id) as (book, refund):
        if refund.status == Status.FAILED:
            raise Conflict(f"This refund is no longer taken over. {refund.detail}")
        refund.status, refund.detail = Status.FAILED, f"Handed back by {actor}: {reason}"
        book.add_up()
        return int(refund.amount)


def _check_take_over(book: bookkeeping.Book, amount: int) -> None:
    balance, currency = book.balance, book.payment.currency
    if book.by_hand:
        raise Conflict(f"{book.by_hand.actor} has already taken this refund over.")
    if book.at_gateway:
        raise Conflict("A refund is pending or unresolved at the gateway. Wait for its result.")
    if not balance.payable:
        bank = f" The buyer's bank has taken back {money.plain(balance.withdrawn, currency)}."
        raise Conflict(f"No refund is owed on this order.{bank if balance.withdrawn else ''}")
    if amount != balance.payable:
        now, shown = (money.plain(each, currency) for each in (balance.payable, amount))
        raise Conflict(f"The buyer is now owed {now}, not {shown}.")


@contextmanager
def _by_hand(order_id: UUID, refund_id: UUID) -> Iterator[tuple[bookkeeping.Book, Refund]]:
    with bookkeeping.opened([order_id]) as books:
        refund = next((r for book in books for r in book.refunds if r.id == refund_id), None)
        if refund is None or refund.kind != Refund.Kind.BY_HAND:
            raise Conflict("No such refund of this order is taken over.")
        if refund.status == Status.SUCCEEDED:
            shown = money.plain(refund.amount, books[0].payment.currency)
            raise Conflict(f"{refund.actor} has already recorded this refund of {shown} as paid.")
        yield books[0], refund
