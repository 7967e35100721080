"""Unfinished business, for which the shop still needs to know who the buyer is."""

from collections.abc import Iterator, Sequence

from django.template.defaultfilters import pluralize

from orders.models import LabelPurchase, Order, Return, Status
from payments import contract as payments
from shipping import contract as shipping
from shop.values import money


def obstacles(orders: Sequence[Order]) -> list[str]:
    """A sentence for each."""
    by_id = {order.id: order for order in orders}
    found = [f"{order} is not settled." for order in orders if order.due_at]
    for model in (Return, LabelPurchase):
        running = model.objects.filter(order__id__in=by_id, due_at__isnull=False)
        found += [
            f"{saga} of order {by_id[saga.order_id].number} is not settled." for saga in running
        ]
    confirmed = [order.id for order in orders if order.status == Status.CONFIRMED]
    for shipment in shipping.holdings(confirmed):
        if units := sum(shipment.unsent.values()):
            order = by_id[shipment.order_id]
            found.append(f"{order} has {units} unit{pluralize(units)} awaiting dispatch.")
    for id, payment in payments.statements(by_id).items():
        found += _about_the_money(by_id[id], payment)
    return found


def _about_the_money(order: Order, payment: payments.Statement) -> Iterator[str]:
    balance = payment.balance.in_full if order.called_off else payment.balance
    if owed := max(balance.owed, balance.under_way):
        yield f"{order} is owed {money.display(owed, order.currency)}."
    if any(dispute.undecided for dispute in payment.disputes):
        yield f"{order} has a dispute open."
