"""The sandbox as a gateway: its ledger, behind a pretend network that can be slow or fail."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from urllib.parse import urljoin
from uuid import UUID

from django.conf import settings
from django.db.models import OuterRef, Subquery, Sum

from payments.gateway import (
    Charge,
    GatewayError,
    LedgerEntry,
    RefundState,
    RemotePayment,
    RemoteRefund,
    State,
)
from payments.sandbox import ledger
from payments.sandbox.models import SandboxPayment, SandboxRefund
from shop import switches
from shop.db import bulk
from shop.db.connections import OUTAGES, release_connections

PAYABLE = (State.OPEN, State.NEEDS_BUYER, State.DECLINED)


class SandboxGateway:
    def open(self, charge: Charge, *, expires_at: datetime) -> RemotePayment:
        with _network():
            return _payment(ledger.create(charge))

    def confirm(self, reference: str, charge: Charge) -> RemotePayment:
        with _network():
            moved = ledger.move(reference, [State.OPEN])
            payment = moved or ledger.get(reference)
        if moved and payment.method == "pm_hang":
            time.sleep(settings.SHOP_GATEWAY_TIMEOUT_SECONDS)
            raise GatewayError("The sandbox did not answer in time.")
        if moved and payment.method == "pm_lost_reply":
            raise GatewayError("The sandbox's reply was lost.")
        return _payment(payment)

    def read(self, reference: str) -> RemotePayment:
        with _network():
            return _payment(ledger.get(reference))

    def cancel(self, reference: str) -> RemotePayment:
        with _network():
            return _payment(
                ledger.move(reference, PAYABLE, State.CANCELLED) or ledger.get(reference)
            )

    def refund(self, reference: str, *, key: UUID, amount: int) -> RemoteRefund:
        with _network():
            return _refund(ledger.refund(reference, key, amount))

    def refunds(self, reference: str) -> list[RemoteRefund]:
        with _network():
            return [_refund(each) for each in SandboxRefund.objects.filter(payment_id=reference)]

    def ledger(self, *, since: datetime | None) -> Iterator[LedgerEntry]:
        refunds = SandboxRefund.objects.filter(payment=OuterRef("pk")).exclude(state="failed")
        total = refunds.values("payment").annotate(total=Sum("amount")).values("total")
        paid = SandboxPayment.objects.filter(state=State.PAID.value).annotate(back=Subquery(total))
        if since:
            paid = paid.filter(created_at__gte=since)
        for order_id, reference, currency, amount, back in bulk.scan(
            paid, "order_id", "reference", "currency", "amount", "back"
        ):
            yield LedgerEntry(reference, order_id, currency, amount, int(back or 0))


@contextmanager
def _network() -> Iterator[None]:
    """Of the calls that fail, half never arrive, and half take effect and lose their reply."""
    if settings.SHOP_SANDBOX_LATENCY_MS:
        time.sleep(settings.SHOP_SANDBOX_LATENCY_MS / 1000)
    luck = random.random()
    if switches.is_down("gateway") or luck < settings.SHOP_SANDBOX_FAILURE_RATE / 2:
        raise GatewayError("The sandbox is unavailable.")
    try:
        yield
    except OUTAGES as error:
        raise GatewayError("The sandbox's ledger is unavailable.") from error
    finally:
        release_connections()
    if luck < settings.SHOP_SANDBOX_FAILURE_RATE:
        raise GatewayError("The sandbox's reply was lost.")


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
