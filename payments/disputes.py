"""Disputes in a payment's books. Unlike a refund's, their status can move both ways."""

from collections.abc import Iterable, Mapping

from payments.bookkeeping import Book
from payments.gateway import RemoteDispute
from payments.models import Dispute, Movement

Status = Dispute.Status
Standing = Mapping[str, tuple[str, int]]


def standing(disputes: Iterable[Dispute]) -> Standing:
    """Take this before asking the gateway, and give it to `absorb` with the reply."""
    return {dispute.reference: (dispute.status, dispute.amount) for dispute in disputes}


def absorb(book: Book, remotes: Iterable[RemoteDispute], *, before: Standing) -> bool:
    """Take in the provider's word. False if another reading came between: either may be newer."""
    now = standing(book.disputes)
    changed = [r for r in remotes if now.get(r.reference) != (r.state, r.amount)]
    if changed and now != before:
        return False
    payable = book.balance.payable
    for remote in changed:
        _apply(book, remote)
    if book.balance.payable > payable:  # the shop has won, so the debt returns
        book.request(book.balance.payable)
    return True


def _apply(book: Book, remote: RemoteDispute) -> None:
    dispute = next((d for d in book.disputes if d.reference == remote.reference), None)
    if dispute is None:
        dispute = Dispute(reference=remote.reference, payment_id=book.payment.pk, amount=0)
        book.disputes.append(dispute)
    was, booked = dispute.status, 0 if dispute.status == Status.UNREAD else dispute.withdrawn
    dispute.status, dispute.amount = Status(remote.state), remote.amount
    dispute.detail = remote.message
    if was == Status.UNREAD and dispute.status in (Status.OPEN, Status.LOST, Status.WON):
        booked = dispute.amount
        book.move(Movement.Kind.CHARGEBACK, -booked, dispute.reference).at = dispute.created_at
    if change := booked - dispute.withdrawn:
        book.move(Movement.Kind.CHARGEBACK, change, dispute.reference)
    book.add_up()
    if dispute.status in Dispute.UNDECIDED or (dispute.withdrawn and was != Status.OPEN):
        _announce(book, "payment.disputed", dispute)
    if dispute.status not in Dispute.UNDECIDED:
        _announce(book, "payment.dispute_closed", dispute)


def _announce(book: Book, type: str, dispute: Dispute) -> None:
    data = {"reference": dispute.reference, "status": dispute.status, "message": dispute.detail}
    book.events.append(book.payment.event(type, dispute.amount, **data))
