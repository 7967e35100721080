"""Selling on account, to be billed later. A real provider's gateway would call its API here."""

import secrets
from collections.abc import Iterator
from datetime import datetime
from urllib.parse import urljoin
from uuid import UUID

from django.db import transaction
from django.db.models import Sum

from acme.models import Credit, Sale
from payments.contract import (
    Charge,
    LedgerEntry,
    NoSuchPayment,
    RefundState,
    RemotePayment,
    RemoteRefund,
    State,
)

# By payment method. Any other is declined, and with none the buyer agrees on our page.
VERDICTS = {"account_trusted": State.PAID, "account_new": State.NEEDS_BUYER}
PAYABLE = (State.OPEN, State.NEEDS_BUYER, State.DECLINED)


class OnAccount:
    def open(self, charge: Charge, *, expires_at: datetime) -> RemotePayment:
        sale = Sale.objects.create(
            reference=secrets.token_hex(16),
            order_id=charge.order_id,
            amount=charge.amount,
            currency=charge.currency,
            state=State.OPEN if charge.payment_method else State.NEEDS_BUYER,
            return_url=charge.return_url,
        )
        return self.read(sale.reference)

    def confirm(self, reference: str, charge: Charge) -> RemotePayment:
        verdict = VERDICTS.get(charge.payment_method, State.DECLINED)
        Sale.objects.filter(pk=reference, state=State.OPEN).update(state=verdict)
        return self.read(reference)

    def cancel(self, reference: str) -> RemotePayment:
        Sale.objects.filter(pk=reference, state__in=PAYABLE).update(state=State.CANCELLED)
        return self.read(reference)

    def read(self, reference: str) -> RemotePayment:
        if (sale := Sale.objects.filter(pk=reference).first()) is None:
            raise NoSuchPayment(f"There is no sale {reference}.")
        page = urljoin(sale.return_url, f"/plugins/acme/{reference}/")
        return RemotePayment(
            reference=reference,
            state=State(sale.state),
            order_id=sale.order_id,
            amount=sale.amount,
            currency=sale.currency,
            action_url=page if sale.state == State.NEEDS_BUYER else "",
            message="This account cannot be billed." if sale.state == State.DECLINED else "",
        )

    @transaction.atomic(using="default")
    def refund(self, reference: str, *, key: UUID, amount: int) -> RemoteRefund:
        sale = Sale.objects.select_for_update().get(pk=reference)
        credits = {credit.key: credit for credit in sale.credits.all()}
        if key in credits:
            return _refund(credits[key])
        if sale.state != State.PAID or amount > sale.amount - sum(
            c.amount for c in credits.values()
        ):
            return RemoteRefund(reference="", key=key, state=RefundState.FAILED, amount=amount)
        return _refund(sale.credits.create(key=key, amount=amount))

    def refunds(self, reference: str) -> list[RemoteRefund]:
        return [_refund(credit) for credit in Credit.objects.filter(sale_id=reference)]

    def ledger(self, *, since: datetime | None) -> Iterator[LedgerEntry]:
        paid = Sale.objects.filter(state=State.PAID).annotate(
            back=Sum("credits__amount", default=0)
        )
        for sale in paid.filter(created_at__gte=since) if since else paid:
            yield LedgerEntry(sale.pk, sale.order_id, sale.currency, sale.amount, sale.back)


def _refund(credit: Credit) -> RemoteRefund:
    return RemoteRefund(
        reference=credit.key.hex, key=credit.key, state=RefundState.SUCCEEDED, amount=credit.amount
    )
