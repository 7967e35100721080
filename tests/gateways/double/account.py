"""A Stripe account's objects and the rules that move them. The server holds the lock."""

import copy
import secrets
import time
from collections import defaultdict
from typing import get_args

from stripe import Event

MINIMUMS = {"usd": 50, "eur": 50, "jpy": 50, "gbp": 30}
MAXIMUM = 99_999_999
THREE_DECIMALS = {"bhd", "jod", "kwd", "omr", "tnd"}
# What confirming does. The last three are the double's own; the others are Stripe's test methods.
METHODS = {
    "pm_card_visa": "succeeded",
    "pm_card_visa_chargeDeclined": "requires_payment_method",
    "pm_card_authenticationRequired": "requires_action",
    "pm_processing": "processing",
    "pm_used_before": None,
    "pm_saved": "succeeded",
}
CUSTOMER, SAVED = "cus_regular", "pm_saved"  # the account's one customer, and their card

EVENT_TYPES = get_args(Event.__annotations__["type"])
CANCELLABLE = {"requires_payment_method", "requires_confirmation", "requires_action"}
DECLINE = {"type": "card_error", "code": "card_declined", "message": "Your card was declined."}
EVENTS = {
    "requires_payment_method": "payment_failed",
    "requires_action": "requires_action",
    "processing": "processing",
    "succeeded": "succeeded",
    "canceled": "canceled",
}


class ApiError(Exception):
    def __init__(self, status, **error):
        self.status, self.error = status, error


def invalid(message, code=None, param=None, *, status=400):
    return ApiError(status, type="invalid_request_error", message=message, code=code, param=param)


class Account:
    def __init__(self, url):
        self.url = url
        self.objects = {}
        self.all = defaultdict(list)  # by kind, oldest first
        self.refunds_start_as = "succeeded"
        self.managed_payments = False  # whether the account has it on by default
        self.turned_on = ["card", "ideal", "klarna", "link", "oxxo", "sepa_debit"]
        self._unlisted = {}  # what Stripe remembers of an object and does not show

    def get(self, id):
        if id not in self.objects:
            raise invalid(f"No such object: '{id}'", "resource_missing", "id", status=404)
        found = self.objects[id]
        if found.get("status") == "open" and found["expires_at"] <= time.time():
            self._close(found, "expired")
        return found

    def page(self, kind, params):
        limit = int(params.get("limit", 10))
        if not 1 <= limit <= 100:
            raise invalid("The limit must be from 1 to 100.", param="limit")
        since = int(params.get("created", {}).get("gte", 0))
        found = [
            each
            for each in reversed(self.all[kind])
            if each["created"] >= since
            and ("types" not in params or each["type"] in params["types"])
            and params.get("payment_intent") in (None, each.get("payment_intent"))
        ]
        if after := params.get("starting_after"):
            found = found[found.index(self.get(after)) + 1 :]
        return {"object": "list", "data": found[:limit], "has_more": len(found) > limit, "url": ""}

    # PaymentIntents

    def create_intent(self, params):
        _check_amount(int(params["amount"]), params["currency"])
        _check_customer(params)
        method = params.get("payment_method")
        if method == SAVED and params.get("customer") != CUSTOMER:
            message = "This PaymentMethod belongs to a Customer. Give its `customer`."
            raise invalid(message, "parameter_missing", "payment_method")
        if method and method not in METHODS:
            raise invalid(
                f"No such PaymentMethod: '{method}'", "resource_missing", "payment_method"
            )
        intent = self._new(
            "pi",
            "payment_intent",
            amount=int(params["amount"]),
            amount_received=0,
            currency=params["currency"],
            customer=params.get("customer"),
            description=params.get("description"),
            metadata=params.get("metadata", {}),
            payment_method=method,
            status="requires_confirmation" if method else "requires_payment_method",
            last_payment_error=None,
            next_action=None,
        )
        intent["client_secret"] = f"{intent['id']}_secret_{secrets.token_hex(12)}"
        return self.confirm(intent["id"], params) if params.get("confirm") == "true" else intent

    def confirm(self, id, params):
        intent = self.get(id)
        method = params.get("payment_method", intent["payment_method"])
        if intent["status"] not in CANCELLABLE or not method or id in self._unlisted:
            raise _unexpected(intent)
        if METHODS[method] is None:
            raise invalid("This PaymentMethod has been used, and cannot be used again.")
        self.move(id, METHODS[method])
        if intent["status"] == "requires_payment_method":
            raise ApiError(402, **DECLINE, payment_intent=intent)
        if intent["status"] == "requires_action":
            redirect = {"url": f"{self.url}/pay/{id}", "return_url": params.get("return_url")}
            intent["next_action"] = (
                {"type": "redirect_to_url", "redirect_to_url": redirect}
                if redirect["return_url"]
                else {"type": "use_stripe_sdk", "use_stripe_sdk": {}}
            )
        return intent

    def cancel(self, id, params):
        if self.get(id)["status"] not in CANCELLABLE or id in self._unlisted:
            raise _unexpected(self.get(id))
        return self.move(id, "canceled")

    def move(self, id, status):
        intent = self.get(id)
        intent.update(status=status, next_action=None, last_payment_error=None)
        if status == "succeeded":
            intent["amount_received"] += intent["amount"]
        if status == "requires_payment_method":
            intent.update(payment_method=None, last_payment_error=DECLINE)
        self._emit(f"payment_intent.{EVENTS[status]}", intent)
        return intent

    # Checkout Sessions

    def create_session(self, params):
        managed = params.get("managed_payments", {}).get("enabled", str(self.managed_payments))
        if managed.lower() == "true" and "adaptive_pricing" in params:
            raise invalid("Managed Payments does not take it.", param="adaptive_pricing")
        _check_customer(params)
        if "customer" in params and "customer_email" in params:
            raise invalid("You may only specify one of: customer, customer_email.")
        prices = [(line["price_data"], int(line["quantity"])) for line in params["line_items"]]
        total = sum(int(price["unit_amount"]) * quantity for price, quantity in prices)
        _check_amount(total, currency := prices[0][0]["currency"])
        expires_at = int(params.get("expires_at", time.time() + 86400))
        if not 1800 <= expires_at - int(time.time()) <= 86400:
            raise invalid("A session must last 30 minutes to 24 hours.", param="expires_at")
        for name in ("success_url", "cancel_url"):
            if not params[name].startswith(("http://", "https://")):
                raise invalid("Not a valid URL", "url_invalid", name)
        shown = ("client_reference_id", "customer_email", "metadata", "success_url", "cancel_url")
        session = self._new(
            "cs_test",
            "checkout.session",
            amount_total=total,
            currency=currency,
            expires_at=expires_at,
            status="open",
            payment_status="unpaid",
            payment_intent=None,
            customer=params.get("customer"),
            payment_method_types=params.get("allowed_payment_method_types", self.turned_on),
            **{name: params.get(name) for name in shown},
        )
        session["url"] = f"{self.url}/pay/{session['id']}"
        self._unlisted[session["id"]] = params.get("payment_intent_data", {})
        return session

    def expire(self, id, params):
        if self.get(id)["status"] != "open":
            raise invalid("Only an open Checkout Session can be expired.")
        return self._close(self.get(id), "expired")

    def _close(self, session, status):
        session.update(status=status, url=None)
        if status == "expired" and session["payment_intent"]:
            self.move(session["payment_intent"], "canceled")
        self._emit(f"checkout.session.{'expired' if status == 'expired' else 'completed'}", session)
        return session

    # The buyer

    def pay(self, id, *, good=True):
        """Try a card on a hosted page, or answer a 3-D Secure challenge. False if it is closed."""
        page, status = self.get(id), "succeeded" if good else "requires_payment_method"
        if page["status"] == "requires_action":
            self.move(id, status)
            return True
        if page["status"] != "open":
            return False
        self.move(self._intent_of(page), status)
        if good:
            page["payment_status"] = "paid"
            self._close(page, "complete")
        return True

    def pay_slowly(self, id, method="sepa_debit"):
        """Complete a hosted page with a bank debit, or by taking a voucher to pay in cash."""
        page = self.get(id)
        assert page["status"] == "open"
        assert method in page["payment_method_types"]
        intent = self.move(
            self._intent_of(page), "requires_action" if method == "oxxo" else "processing"
        )
        if method == "oxxo":
            voucher = {"hosted_voucher_url": f"{self.url}/voucher/{intent['id']}"}
            intent["next_action"] = {
                "type": "oxxo_display_details",
                "oxxo_display_details": voucher,
            }
        self._close(page, "complete")

    def _intent_of(self, page):
        if not page["payment_intent"]:
            priced = {"amount": page["amount_total"], "currency": page["currency"]}
            page["payment_intent"] = self.create_intent(priced | self._unlisted[page["id"]])["id"]
            self._unlisted[page["payment_intent"]] = "Only its session may confirm or cancel it."
        return page["payment_intent"]

    # The buyer's bank

    def clear(self, session_id, *, good=True):
        """Decide a slow payment."""
        page = self.get(session_id)
        intent = self.move(
            page["payment_intent"], "succeeded" if good else "requires_payment_method"
        )
        if good:
            page["payment_status"] = "paid"
        else:
            intent["last_payment_error"] = {
                "type": "invalid_request_error",
                "message": "For staff.",
            }
        self._emit(f"checkout.session.async_payment_{'succeeded' if good else 'failed'}", page)

    def dispute(self, intent_id, *, amount=None, status="needs_response"):
        intent = self.get(intent_id)
        dispute = self._new(
            "dp",
            "dispute",
            payment_intent=intent_id,
            amount=amount or intent["amount"],
            currency=intent["currency"],
            reason="product_not_received",
            evidence_details={"due_by": int(time.time()) + 7 * 86400},
            **_dispute_at(status),
        )
        self._emit("charge.dispute.created", dispute)
        return dispute

    def move_dispute(self, id, status):
        (dispute := self.get(id)).update(_dispute_at(status))
        closed = status in ("won", "lost", "warning_closed")
        self._emit(f"charge.dispute.{'closed' if closed else 'updated'}", dispute)

    # Refunds

    def create_refund(self, params):
        intent = self.get(params["payment_intent"])
        left = intent["amount_received"] - self.refunded(intent["id"])
        amount = int(params.get("amount", left))
        if intent["status"] != "succeeded":
            raise invalid("This PaymentIntent has no successful charge to refund.")
        disputes = (each for each in self.all["dispute"] if each["payment_intent"] == intent["id"])
        if not all(each["is_charge_refundable"] for each in disputes):
            raise invalid("This charge has been charged back.", "charge_disputed")
        if not left:
            raise invalid("This charge has already been refunded.", "charge_already_refunded")
        if not 0 < amount <= left:
            raise invalid("The amount is more than is left to refund.", param="amount")
        refund = self._new(
            "re",
            "refund",
            payment_intent=intent["id"],
            amount=amount,
            currency=intent["currency"],
            metadata=params.get("metadata", {}),
            status=self.refunds_start_as,
        )
        self._emit("refund.created", refund)
        return refund

    def end_refund(self, id, status):
        refund = self.get(id)
        refund["status"] = status
        if status == "failed":
            refund["failure_reason"] = "expired_or_canceled_card"
            self._emit("refund.failed", refund)
        self._emit("refund.updated", refund)

    def refunded(self, intent_id):
        refunds = (each for each in self.all["refund"] if each["payment_intent"] == intent_id)
        return sum(r["amount"] for r in refunds if r["status"] not in ("failed", "canceled"))

    def _new(self, prefix, kind, **fields):
        id = f"{prefix}_{secrets.token_hex(12)}"
        self.objects[id] = {"id": id, "object": kind, "created": int(time.time()), **fields}
        self.all[kind].append(self.objects[id])
        return self.objects[id]

    def _emit(self, type, subject):
        assert type in EVENT_TYPES, type
        self._new("evt", "event", type=type, data={"object": copy.deepcopy(subject)})


def _dispute_at(status):
    return {"status": status, "is_charge_refundable": status.startswith(("warning_", "won"))}


def _check_customer(params):
    if params.get("customer", CUSTOMER) != CUSTOMER:
        raise invalid(f"No such customer: '{params['customer']}'", "resource_missing", "customer")


def _check_amount(amount, currency):
    if amount < MINIMUMS.get(currency, 1):
        raise invalid("The amount is below the minimum.", "amount_too_small", "amount")
    if amount > MAXIMUM:
        raise invalid("The amount is above the maximum.", "amount_too_large", "amount")
    if currency != currency.lower() or (currency in THREE_DECIMALS and amount % 10):
        raise invalid("Not a valid amount in this currency.", param="amount")


def _unexpected(intent):
    message = f"This PaymentIntent has a status of {intent['status']}."
    return invalid(message, "payment_intent_unexpected_state")
