"""The sandbox as a gateway: its ledger, behind a pretend network that can be slow or fail."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Any
from urllib.parse import urljoin
from uuid import UUID

from django.conf import settings
from django.db.models import OuterRef, QuerySet, Subquery, Sum

from payments import gateway_events
from payments.gateway import (
    Charge,
    DisputeState,
    GatewayError,
    LedgerEntry,
    RefundState,
    RemoteDispute,
    RemotePayment,
    RemoteRefund,
    State,
)
from payments.sandbox import ledger
from payments.sandbox.models import SandboxDispute, SandboxPayment, SandboxRefund
from shop.db import bulk, clock
from shop.network import pretend

PAYABLE = (State.OPEN, State.NEEDS_BUYER, State.DECLINED)


class SandboxGateway:
    def open(self, charge: Charge, *, expires_at: datetime) -> RemotePayment:
        with _network():
            return _payment(ledger.create(charge))

    def confirm(self, reference: str, charge: Charge) -> RemotePayment:
        with _network():
            moved = ledger.move(reference, [State.OPEN])
            payment = _after_the_bank(moved or ledger.get(reference))
        if moved and payment.method == "pm_hang":
            time.sleep(settings.SHOP_GATEWAY_TIMEOUT_SECONDS)
            raise GatewayError("The sandbox did not answer in time.")
        if moved and payment.method == "pm_lost_reply":
            raise GatewayError("The sandbox's reply was lost.")
        return _payment(payment)

    def read(self, reference: str) -> RemotePayment:
        with _network():
            return _payment(_after_the_bank(ledger.get(reference)))

    def cancel(self, reference: str) -> RemotePayment:
        with _network():
            cancelled = ledger.move(reference, PAYABLE, State.CANCELLED)
            return _payment(cancelled or _after_the_bank(ledger.get(reference)))

    def refund(self, reference: str, *, key: UUID, amount: int) -> RemoteRefund:
        with _network():
            return _refund(ledger.refund(reference, key, amount))

    def refunds(self, reference: str) -> list[RemoteRefund]:
        with _network():
            return [_refund(each) for each in SandboxRefund.objects.filter(payment_id=reference)]

    def disputes(self, reference: str) -> list[RemoteDispute]:
        with _network():
            return [
                RemoteDispute(reference=each.pk, state=DisputeState(each.state), amount=each.amount)
                for each in SandboxDispute.objects.filter(payment_id=reference)
            ]

    def ledger(self, *, since: datetime | None) -> Iterator[LedgerEntry]:
        withdrawing = [state.value for state in DisputeState if state.withdraws]
        paid = SandboxPayment.objects.filter(state=State.PAID.value).annotate(
            refunded=_total(SandboxRefund.objects.exclude(state="failed")),
            withdrawn=_total(SandboxDispute.objects.filter(state__in=withdrawing)),
        )
        if since:
            paid = paid.filter(created_at__gte=since)
        for order_id, reference, currency, amount, *back in bulk.scan(
            paid, "order_id", "reference", "currency", "amount", "refunded", "withdrawn"
        ):
            yield LedgerEntry(reference, order_id, currency, amount, *(int(n or 0) for n in back))


def clear_due() -> None:
    """Pay what has been processing for long enough, and tell the shop as a webhook would."""
    for payment in SandboxPayment.objects.filter(clears_at__lte=clock.now()):
        _after_the_bank(payment)
        gateway_events.announce_update([payment.order_id])


def _total(rows: QuerySet[Any]) -> Subquery:
    of_payment = rows.filter(payment=OuterRef("pk")).values("payment")
    return Subquery(of_payment.annotate(total=Sum("amount")).values("total"))


def _after_the_bank(payment: SandboxPayment) -> SandboxPayment:
    """Done on every look, so that the shop cannot hear of the charge and miss its chargeback."""
    if payment.clears_at and payment.clears_at <= clock.now():
        ledger.move(payment.reference, [State.PROCESSING], State.PAID)
        return ledger.get(payment.reference)
    if payment.method == "pm_chargeback" and payment.state == State.PAID:
        dispute = ledger.dispute(payment.reference, payment.amount, DisputeState.LOST)
        gateway_events.report("sandbox", payment.reference, event_id=dispute.reference)
    return payment


def _network() -> AbstractContextManager[None]:
    return pretend.network("gateway", raises=GatewayError)


def _payment(payment: SandboxPayment) -> RemotePayment:
    state = State(payment.state)
    needs_buyer = state is State.NEEDS_BUYER
    return RemotePayment(
        reference=payment.reference,
        state=state,
        order_id=payment.order_id,
        amount=payment.amount,
        currency=payment.currency,
        action_url=urljoin(payment.return_url, f"/sandbox/{payment.pk}/") if needs_buyer else "",
        message="The card was declined." if state is State.DECLINED else "",
    )


def _refund(refund: SandboxRefund) -> RemoteRefund:
    state = RefundState(refund.state)
    return RemoteRefund(
        reference=f"sbx_re_{refund.key.hex}",
        key=refund.key,
        state=state,
        amount=refund.amount,
        message="The card's bank refused the refund." if state is RefundState.FAILED else "",
    )
