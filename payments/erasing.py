"""Payments never stores who paid, but people and banks write about them. Amounts and dates stay."""

from payments.models import Dispute, Movement, OutboxEvent, Payment, Refund
from payments.sandbox.models import SandboxPayment
from shop.privacy import Buyer, blank, scrub, scrub_events


def erase(buyer: Buyer) -> None:
    ids, typed = buyer.order_ids, buyer.redact
    scrub(Payment.objects.filter(pk__in=ids).exclude(refusal_code=""), detail=blank)
    refunds = Refund.objects.filter(payment__in=ids)
    scrub(refunds, detail=blank)
    by_hand = refunds.filter(kind=Refund.Kind.BY_HAND)
    # The books' copy goes first, since it is found by the original.
    booked = Movement.objects.filter(payment__in=ids, reference__in=by_hand.values("reference"))
    scrub(booked, reference=typed)
    scrub(by_hand, reference=typed)
    scrub(Dispute.objects.filter(payment__in=ids), detail=typed)
    scrub_events(OutboxEvent, buyer)
    scrub(SandboxPayment.objects.filter(order_id__in=ids), return_url=lambda url: "/")
