"""What events bring about after a saga has ended, with no saga to see it through."""

from collections.abc import Iterator
from itertools import islice
from uuid import UUID

from django.db.models import Sum
from django.utils import timezone

from orders.audit.checks import GRACE
from orders.models import Order, Return
from payments import contract as payments
from shop.db import bulk
from shop.events.event import all_subscribers
from shop.events.outbox import outboxes
from shop.models import Delivery
from shop.values import money
from shop.values.findings import Finding

PAGE = 2000


def unpaid_returns() -> Iterator[Finding]:
    """Each order whose returns promised money that is neither paid nor on its way."""
    old = Return.objects.filter(created_at__lt=timezone.now() - GRACE)
    totals = bulk.scan(old.values("order__id").annotate(total=Sum("amount")), "order__id", "total")
    while promised := dict(islice(totals, PAGE)):
        for payment in payments.holdings(promised):
            id, currency = payment.order_id, payment.currency
            if missing := max(min(int(promised[id]), payment.amount) - payment.owed, 0):
                shown = money.plain(missing, currency)
                yield Finding(f"has a return of {shown} that payments does not know of", id)
            elif payment.refunded < payment.owed and _is_forgotten(id):
                shown = money.plain(payment.owed - payment.refunded, currency)
                yield Finding(f"is owed {shown}, and no refund or operator is seeing to it", id)


def dead_letters() -> Iterator[Finding]:
    """Each event that one context needs from another, and that has run out of retries."""
    essential = [name for name, each in all_subscribers().items() if not each.discardable]
    dead = Delivery.objects.filter(status=Delivery.Status.DEAD, subscriber__in=essential)
    for _, order_id, type, subscriber in bulk.scan(dead, "pk", "order_id", "type", "subscriber"):
        yield Finding(f"its {type} event never reached {subscriber}, and needs a replay", order_id)


def _is_forgotten(order_id: UUID) -> bool:
    """Looks in the order that news of a failed refund travels, so it cannot slip past."""
    statement = payments.statement(order_id)
    if statement is None:
        return False
    covered = sum(refund.amount for refund in statement.refunds if refund.status != "failed")
    return not (
        covered >= statement.owed
        or outboxes()["payments"]._default_manager.filter(order_id=order_id, relayed=False).exists()
        or Delivery.objects.filter(
            order_id=order_id, status=Delivery.Status.PENDING, type="payment.refund_failed"
        ).exists()
        or Order.objects.filter(id=order_id, needs_attention=True).exists()
        or payments.statement(order_id) != statement
    )
