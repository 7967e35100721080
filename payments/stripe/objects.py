"""Stripe's objects, in the gateway protocol's words."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from payments.gateway import (
    DisputeState,
    RefundState,
    RemoteDispute,
    RemotePayment,
    RemoteRefund,
    State,
)
from payments.stripe.account import ORDER, REFUND, label
from payments.stripe.amounts import from_stripe, gone_back
from shop.db import clock

Json = dict[str, Any]

CLOCK_SKEW_SECONDS = 60
FAILED_LATER = "The payment did not go through at your bank."
# Stripe's pages for what takes a buyer days: paying a voucher or a transfer, or proving an account.
SLOW_ACTIONS = {
    "boleto_display_details": "hosted_voucher_url",
    "konbini_display_details": "hosted_voucher_url",
    "multibanco_display_details": "hosted_voucher_url",
    "oxxo_display_details": "hosted_voucher_url",
    "display_bank_transfer_instructions": "hosted_instructions_url",
    "verify_with_microdeposits": "hosted_verification_url",
}

# A status that is not listed is one that has not ended.
INTENT_STATES = {
    "requires_confirmation": State.OPEN,
    "requires_action": State.NEEDS_BUYER,
    "requires_payment_method": State.DECLINED,  # ours are made with a method, and lose it so
    "succeeded": State.PAID,
    "canceled": State.CANCELLED,
}
REFUND_STATES = {
    "succeeded": RefundState.SUCCEEDED,
    "failed": RefundState.FAILED,
    "canceled": RefundState.FAILED,
}
DISPUTE_STATES = {
    "won": DisputeState.WON,
    "lost": DisputeState.LOST,
    "warning_closed": DisputeState.CLOSED,
}


def from_intent(intent: Mapping[str, Any]) -> RemotePayment:
    state = INTENT_STATES.get(intent["status"], State.PROCESSING)
    amount = intent["amount_received"] if state is State.PAID else intent["amount"]
    action = intent.get("next_action") or {}
    url = (action.get("redirect_to_url") or {}).get("url")
    if (kind := action.get("type")) in SLOW_ACTIONS:
        state, url = State.PROCESSING, action[kind].get(SLOW_ACTIONS[kind])
    error = intent.get("last_payment_error") or {}
    return RemotePayment(
        reference=intent["id"],
        state=state,
        order_id=label(intent, ORDER),
        amount=from_stripe(amount, intent["currency"]),
        currency=intent["currency"].upper(),
        action_url=url or "",
        # Stripe writes only a card error's message for the buyer.
        message=error.get("message", "") if error.get("type") == "card_error" else "",
    )


def from_session(session: Mapping[str, Any]) -> RemotePayment:
    """With its intent expanded. While the page is open, a declined buyer may try another card."""
    attempt = from_intent(session["payment_intent"]) if session.get("payment_intent") else None
    if attempt and attempt.state is State.PAID:
        return replace(attempt, reference=session["id"], charge_reference=attempt.reference)
    if attempt and session["status"] == "complete":
        return _after_the_page(replace(attempt, reference=session["id"]))
    under_way = attempt and attempt.state in (State.NEEDS_BUYER, State.PROCESSING)
    if session["status"] == "open":
        state = State.NEEDS_BUYER
    elif session["status"] == "expired" and not under_way:
        state = State.CANCELLED
    else:
        state = State.PROCESSING
    ran_out = session["expires_at"] <= clock.now().timestamp() + CLOCK_SKEW_SECONDS
    return RemotePayment(
        reference=session["id"],
        state=state,
        order_id=label(session, ORDER),
        amount=from_stripe(session["amount_total"], session["currency"]),
        currency=session["currency"].upper(),
        action_url=session.get("url") or "",
        lapsed=state is State.CANCELLED and ran_out,
    )


def _after_the_page(attempt: RemotePayment) -> RemotePayment:
    """A completed session takes no second attempt, so one that has failed is final."""
    if attempt.state in (State.DECLINED, State.CANCELLED):
        return replace(attempt, state=State.CANCELLED, message=attempt.message or FAILED_LATER)
    return replace(attempt, state=State.PROCESSING)


def from_refund(refund: Mapping[str, Any]) -> RemoteRefund:
    state = REFUND_STATES.get(refund["status"], RefundState.PENDING)
    reason = (refund.get("failure_reason") or refund["status"]).replace("_", " ")
    amount, remark = gone_back(refund["amount"], refund["currency"])
    return RemoteRefund(
        reference=refund["id"],
        key=label(refund, REFUND),
        state=state,
        amount=amount,
        message=f"Stripe's reason: {reason}." if state is RefundState.FAILED else remark,
    )


def from_dispute(dispute: Mapping[str, Any]) -> RemoteDispute:
    state = _dispute_state(dispute)
    amount, remark = gone_back(dispute["amount"], dispute["currency"])
    sentences = [f"Its reason: {dispute['reason'].replace('_', ' ')}.", remark]
    if state in (DisputeState.INQUIRY, DisputeState.OPEN):
        due_by = (dispute.get("evidence_details") or {}).get("due_by")
        deadline = f" by {datetime.fromtimestamp(due_by, UTC):%F %R} UTC" if due_by else ""
        sentences.append(f"Answer {dispute['id']} in Stripe's dashboard{deadline}.")
    if dispute.get("is_charge_refundable") is False and state.withdraws:
        sentences.append("Stripe takes no refund of this payment.")
    message = " ".join(filter(None, sentences))
    return RemoteDispute(reference=dispute["id"], state=state, amount=amount, message=message)


def has_gone_back(thing: Mapping[str, Any]) -> bool:
    """Whether a refund or dispute has taken its amount from the shop, or is about to."""
    if thing["object"] == "dispute":
        return _dispute_state(thing).withdraws
    return REFUND_STATES.get(thing["status"]) is not RefundState.FAILED


def _dispute_state(dispute: Mapping[str, Any]) -> DisputeState:
    status = dispute["status"]
    if status == "prevented":  # settled before it became a chargeback, with or without the money
        moved = sum(each["amount"] for each in dispute.get("balance_transactions") or ())
        return DisputeState.LOST if moved < 0 else DisputeState.CLOSED
    undecided = DisputeState.INQUIRY if status.startswith("warning_") else DisputeState.OPEN
    return DISPUTE_STATES.get(status, undecided)
