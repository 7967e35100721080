"""What events bring about after a saga has ended, with no saga to see it through."""

from collections.abc import Iterator
from uuid import UUID

from django.db.models import Sum
from more_itertools import chunked

from orders import attention
from orders.audit.checks import GRACE
from orders.models import Attention, Dismissal, Order, OutboxEvent, Return
from payments import contract as payments
from shop.db import bulk, clock
from shop.events.event import essential_subscribers
from shop.models import Delivery
from shop.values import money
from shop.values.findings import Finding

PAGE = 2000


def unheard_returns() -> Iterator[Finding]:
    """Each order whose returns promised more than its payment's books show."""
    old = Return.objects.filter(status=Return.Status.COMPLETED, settled_at__lt=clock.now() - GRACE)
    totals = bulk.scan(old.values("order_id").annotate(total=Sum("amount")), "order_id", "total")
    for promised in map(dict, chunked(totals, PAGE)):
        for payment in payments.holdings(promised):
            id, known = payment.order_id, payment.balance.promised
            if missing := max(min(int(promised[id]), payment.amount) - known, 0):
                shown = money.plain(missing, payment.currency)
                yield Finding(f"has a return of {shown} that payments does not know of", id)


def unattended_money() -> Iterator[Finding]:
    """Each debt that nothing is paying, and each excess, that no operator has been shown."""
    for payment in payments.unbalanced():
        id, balance, currency = payment.order_id, payment.balance, payment.currency
        unseen = _unseen_causes(id)
        if "refund" in unseen:
            shown = money.plain(balance.owed, currency)
            yield Finding(f"is owed {shown}, and no refund or operator is seeing to it", id)
        if "overpaid" in unseen:
            shown = money.plain(balance.overpaid, currency)
            yield Finding(f"has had {shown} more back than it was owed, unknown to operators", id)


def dead_letters() -> Iterator[Finding]:
    """Each event that one context needs from another, and that has run out of retries."""
    essential = essential_subscribers()
    dead = Delivery.objects.filter(status=Delivery.Status.DEAD, subscriber__in=essential)
    for _, order_id, type, subscriber in bulk.scan(dead, "pk", "order_id", "type", "subscriber"):
        yield Finding(f"its {type} event never reached {subscriber}, and needs a replay", order_id)


def _unseen_causes(order_id: UUID) -> set[str]:
    """Looks in the order that a payment's event travels, so that one cannot slip past."""
    order, statement = Order.objects.filter(id=order_id).first(), payments.statement(order_id)
    if order is None or order.due_at or statement is None:
        return set()
    deliveries = Delivery.objects.filter(order_id=order_id, subscriber="orders.flag")
    if (
        payments.has_unsent_events(order_id)
        or OutboxEvent.objects.filter(order_id=order_id, relayed=False).exists()
        or deliveries.exclude(status=Delivery.Status.DELIVERED).exists()
    ):
        return set()
    seen = [
        *Attention.objects.filter(saga_id=order_id).values_list("cause", flat=True),
        *Dismissal.objects.filter(order_id=order_id).values_list("cause", flat=True),
    ]
    kinds = set(map(attention.kind_of, attention.causes(order, statement)))
    unseen = kinds - set(map(attention.kind_of, seen))
    return unseen if unseen and payments.statement(order_id) == statement else set()
