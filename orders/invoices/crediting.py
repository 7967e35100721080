"""Credit notes, for whatever the shop has agreed to give back of an invoiced order.

One function works out which are missing, so it may be called at any time, and again. A chargeback
gets none: the sale stands, and the shop may yet win the money back.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db import transaction

from orders.invoices import issuing, lines
from orders.models import Invoice, Order, Return, Seller
from orders.remainder import Remainder, negated
from payments import contract as payments
from saga import Answers, Done
from shop.db import bulk

Cause = Invoice.Cause


@transaction.atomic(using="orders")
def credit_returns(returns: Sequence[Return]) -> Answers:
    """A step of the return flow."""
    orders = bulk.fetch(Order, {each.order_id for each in returns}, by="id", lock=True)
    paid = payments.holdings([order.id for order in orders])
    credit(orders, {payment.order_id: payment.balance.promised for payment in paid})
    return {each.id: Done() for each in returns}


def credit(orders: Sequence[Order], promised: Mapping[UUID, int]) -> None:
    """For orders that the caller has locked, given what their payments had promised back."""
    issued = bulk.grouped(Invoice, [order.id for order in orders], by="order_id")
    if not (issued and (seller := Seller.current())):
        return
    returns, notes = bulk.grouped(Return, issued, by="order_id"), list[Invoice]()
    for order in orders:
        if order.id in issued:
            accepted = [each for each in returns[order.id] if each.accepted_at]
            account = Account(order, issued[order.id], seller)
            notes += account.missing(accepted, promised.get(order.id, 0))
    issuing.issue(notes)


class Account:
    """One order's invoice, and what its credit notes have left of it."""

    def __init__(self, order: Order, issued: Sequence[Invoice], seller: Seller) -> None:
        self.order, self.seller = order, seller
        self.invoice, *self.notes = issued
        self.left = Remainder(self.invoice.taxes)
        self.left.add(negated(each for note in self.notes for each in note.taxes))

    def missing(self, returns: Sequence[Return], promised: int) -> Iterator[Invoice]:
        credited = {note.return_id for note in self.notes}
        for each in returns:
            if each.id not in credited:
                listed = lines.returned(self.order, each)
                yield from self._note(each.amount, listed, cause=Cause.RETURN, return_id=each.id)
        if self.order.called_off:
            listed = lines.unreturned(self.order, returns)
            yield from self._note(self.left.gross, listed, cause=Cause.CANCELLATION)
            return
        # A return is accepted before it is promised, so this is never too much.
        outside = promised - sum(each.amount for each in returns)
        outside -= sum(note.total for note in self.notes if note.cause == Cause.OUTSIDE_REFUND)
        yield from self._note(outside, [], cause=Cause.OUTSIDE_REFUND)

    def _note(self, amount: int, listed: list[lines.Line], **fields: Any) -> Iterator[Invoice]:
        """Where a refund made at the gateway has taken part of those lines, it is a reduction."""
        if min(amount, self.left.gross) <= 0:
            return
        wanted = lines.totals(listed)
        if (taken := self.left.take(amount, preferably=wanted)) != wanted:
            listed = lines.reductions(taken)
        yield issuing.draft(
            self.order,
            listed,
            kind=Invoice.Kind.CREDIT_NOTE.value,
            corrects=self.invoice.number,
            parties=self.invoice.parties | {"seller": issuing.described(self.seller)},
            **fields,
        )
