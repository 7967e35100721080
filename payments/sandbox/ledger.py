"""The sandbox's books. Each function is one committed step at the provider."""

import secrets
from collections.abc import Sequence
from copy import copy
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction

from payments.gateway import Charge, DisputeState, NoSuchPayment, RefundState, State
from payments.sandbox.models import SandboxDispute, SandboxPayment, SandboxRefund
from shop import switches
from shop.db import bulk, clock
from shop.db.batcher import Batcher
from shop.values import money

VERDICTS = {
    "": State.PAID,  # if the buyer chooses to pay on the sandbox's page
    "pm_ok": State.PAID,
    "pm_lost_reply": State.PAID,
    "pm_hang": State.PAID,
    "pm_refund_fails": State.PAID,
    "pm_chargeback": State.PAID,
    "pm_3ds": State.NEEDS_BUYER,
    "pm_slow": State.PROCESSING,
}
CLEARING_TIME = timedelta(seconds=10)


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
    return _create(payment)


def get(reference: str) -> SandboxPayment:
    if payment := _find(reference):
        return payment
    raise NoSuchPayment(f"The sandbox has no payment {reference}.")


def move(reference: str, among: Sequence[State], to: State | None = None) -> SandboxPayment | None:
    """Move a payment to a state, or to its verdict. None if it is not in one of `among`."""
    return _move((reference, among, to))


@transaction.atomic(using="sandbox")
def _create_all(drafts: Sequence[SandboxPayment]) -> list[SandboxPayment]:
    if bulk.insert(sorted(drafts, key=lambda p: p.order_id), skip_existing=True) == len(drafts):
        return list(drafts)
    order_ids = [draft.order_id for draft in drafts]
    stored = {p.order_id: p for p in bulk.fetch(SandboxPayment, order_ids, by="order_id")}
    return [stored[order_id] for order_id in order_ids]


@transaction.atomic(using="sandbox")
def _move_all(
    moves: Sequence[tuple[str, Sequence[State], State | None]],
) -> list[SandboxPayment | None]:
    payments = {p.pk: p for p in bulk.fetch(SandboxPayment, {m[0] for m in moves}, lock=True)}
    moved: list[SandboxPayment | None] = []
    for reference, among, to in moves:
        if (payment := payments.get(reference)) and payment.state in among:
            payment.state = to or payment.verdict
            slow = payment.state == State.PROCESSING
            payment.clears_at = clock.now() + CLEARING_TIME if slow else None
            moved.append(copy(payment))
        else:
            moved.append(None)
    bulk.update(list(payments.values()), ["state", "clears_at"])
    return moved


# Many threads call at once, and share their commits as a real provider's would.
_create, _move = Batcher("sandbox", _create_all), Batcher("sandbox", _move_all)
_find = bulk.lookup(SandboxPayment, "reference")


@transaction.atomic(using="sandbox")
def refund(reference: str, key: UUID, amount: int) -> SandboxRefund:
    payment = SandboxPayment.objects.select_for_update().get(reference=reference)
    earlier = {each.key: each for each in payment.refunds.all()}
    if key in earlier:
        return earlier[key]
    refunded = sum(r.amount for r in earlier.values() if r.state == RefundState.SUCCEEDED)
    withdrawn = sum(d.amount for d in payment.disputes.all() if DisputeState(d.state).withdraws)
    possible = payment.state == State.PAID and refunded + withdrawn + amount <= payment.amount
    fails = not possible or payment.method == "pm_refund_fails" or switches.is_down("refunds")
    state = RefundState.FAILED if fails else RefundState.SUCCEEDED
    return payment.refunds.create(key=key, amount=amount, state=state)


def dispute(reference: str, amount: int, state: DisputeState) -> SandboxDispute:
    """The buyer's bank opens the payment's one dispute, or moves it on."""
    return SandboxDispute.objects.update_or_create(
        reference=reference.replace("sbx_", "sbx_dp_"),
        defaults={"payment_id": reference, "amount": amount, "state": state},
    )[0]
