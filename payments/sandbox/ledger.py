"""The sandbox's books. Each function is one committed step at the provider."""

import secrets
from collections.abc import Sequence
from uuid import UUID

from django.conf import settings
from django.db import transaction

from payments.gateway import Charge, GatewayError, RefundState, State
from payments.sandbox.models import SandboxPayment, SandboxRefund
from shop import money, switches
from shop.db import bulk

VERDICTS = {
    "": State.PAID,  # if the buyer chooses to pay on the sandbox's page
    "pm_ok": State.PAID,
    "pm_lost_reply": State.PAID,
    "pm_hang": State.PAID,
    "pm_refund_fails": State.PAID,
    "pm_3ds": State.NEEDS_BUYER,
}


def create(charge: Charge) -> SandboxPayment:
    verdict = VERDICTS.get(charge.payment_method, State.DECLINED)
    if money.to_major(charge.amount, charge.currency) > settings.SHOP_SANDBOX_LIMIT:
        verdict = State.DECLINED
    payment = SandboxPayment(
        reference=f"sbx_{secrets.token_hex(16)}",
        order_id=charge.order_id,
        amount=charge.amount,
        currency=charge.currency,
        method=charge.payment_method,
        state=State.OPEN if charge.payment_method else State.NEEDS_BUYER,
        verdict=verdict,
        return_url=charge.return_url,
    )
    if bulk.insert([payment], skip_existing=True):
        return payment
    return SandboxPayment.objects.get(order_id=charge.order_id)


def get(reference: str) -> SandboxPayment:
    for payment in bulk.fetch(SandboxPayment, [reference]):
        return payment
    raise GatewayError(f"The sandbox has no payment {reference}.")


def move(reference: str, among: Sequence[State], to: State | None = None) -> SandboxPayment | None:
    """Move a payment to a state, or to its verdict. None if it is not in one of `among`."""
    sql = (
        "UPDATE sandbox_sandboxpayment SET state = COALESCE(%s, verdict) "
        f"WHERE reference = %s AND state IN ({', '.join(['%s'] * len(among))}) RETURNING *"
    )
    moved = SandboxPayment.objects.raw(sql, [to and to.value, reference, *map(str, among)])
    return next(iter(moved), None)


@transaction.atomic(using="sandbox")
def refund(reference: str, key: UUID, amount: int) -> SandboxRefund:
    payment = SandboxPayment.objects.select_for_update().get(reference=reference)
    earlier = {each.key: each for each in payment.refunds.all()}
    if key in earlier:
        return earlier[key]
    refunded = sum(r.amount for r in earlier.values() if r.state == RefundState.SUCCEEDED)
    possible = payment.state == State.PAID and refunded + amount <= payment.amount
    fails = not possible or payment.method == "pm_refund_fails" or switches.is_down("refunds")
    state = RefundState.FAILED if fails else RefundState.SUCCEEDED
    return payment.refunds.create(key=key, amount=amount, state=state)
