"""Stripe as a gateway: a Checkout Session if the buyer pays on its page, else a PaymentIntent.

Only refunds use idempotency keys of ours. Opening moves no money and an intent is paid at most
once, so a repeat of those is harmless, while a reused key could replay a 500 for a day.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from time import sleep
from uuid import UUID

from payments.gateway import (
    Charge,
    GatewayError,
    GatewayRefusal,
    LedgerEntry,
    NoSuchPayment,
    RefundState,
    RemoteDispute,
    RemotePayment,
    RemoteRefund,
    State,
)
from payments.stripe import account, params
from payments.stripe.account import ORDER, REFUND, SHOP, label
from payments.stripe.amounts import to_stripe
from payments.stripe.client import Json, Rejection, StoredFailure, StripeClient
from payments.stripe.objects import from_dispute, from_intent, from_refund, from_session
from shop.values import money

KEYS_FOR_A_FULL_REFUND = 4
PAGE_RETRY_SECONDS = (0.2, 1, 2, 4, 8)


class StripeGateway:
    def __init__(self) -> None:
        self.marker = account.load().marker
        self.client = StripeClient()
        self.api = self.client.api

    def open(self, charge: Charge, *, expires_at: datetime) -> RemotePayment:
        try:
            if charge.payment_method:
                intent = params.intent(charge, self.marker)
                return from_intent(
                    self.client.call(lambda: self.api.payment_intents.create(intent))
                )
            page = params.session(charge, self.marker, expires_at)
            return from_session(self.client.call(lambda: self.api.checkout.sessions.create(page)))
        except Rejection as rejection:
            raise _blame(rejection, charge) from None

    def confirm(self, reference: str, charge: Charge) -> RemotePayment:
        if _is_session(reference):
            return self.read(reference)
        # The method is not sent again. A declined intent has lost it, so a repeat charges nothing.
        confirm = self.api.payment_intents.confirm
        try:
            return from_intent(
                self.client.call(lambda: confirm(reference, {"return_url": charge.return_url}))
            )
        except Rejection as rejection:
            payment = self.read(reference)
            if payment.state is State.OPEN:
                raise _blame(rejection, charge) from None
            return payment

    def read(self, reference: str) -> RemotePayment:
        found = self._retrieve(reference)
        return from_session(found) if _is_session(reference) else from_intent(found)

    def cancel(self, reference: str) -> RemotePayment:
        expire, cancel = self.api.checkout.sessions.expire, self.api.payment_intents.cancel
        try:
            if _is_session(reference):
                return from_session(
                    self.client.call(lambda: expire(reference, {"expand": ["payment_intent"]}))
                )
            return from_intent(self.client.call(lambda: cancel(reference)))
        except Rejection:
            return self.read(reference)

    def refund(self, reference: str, *, key: UUID, amount: int) -> RemoteRefund:
        """Stripe forgets an idempotency key after a day, so first look for our label."""
        intent = self._intent(reference)
        if intent is None:
            return _refused(key, amount, "Nothing has been paid.")
        if made := self._refund_labelled(intent["id"], key):
            return made
        try:
            return self._send_refund(intent, key, to_stripe(amount, intent["currency"].upper()))
        except (Rejection, GatewayRefusal) as why:
            return self._refund_labelled(intent["id"], key) or _refused(key, amount, str(why))

    def refunds(self, reference: str) -> list[RemoteRefund]:
        if _is_session(reference):
            intent = self._intent(reference)
            return self.refunds(intent["id"]) if intent else []
        found = self.client.each(self.api.refunds.list, {"payment_intent": reference})
        return [from_refund(refund) for refund in found][::-1]

    def ledger(self, *, since: datetime | None) -> Iterator[LedgerEntry]:
        """A refund is younger than its payment, so one window serves for both lists."""
        window = {"created": {"gte": int(since.timestamp())}} if since else {}
        refunded: Counter[str] = Counter()
        for refund in self.client.each(self.api.refunds.list, window, persist=_persist):
            if (remote := from_refund(refund)).state is not RefundState.FAILED:
                refunded[refund["payment_intent"]] += remote.amount
        for intent in self.client.each(self.api.payment_intents.list, window, persist=_persist):
            if intent["status"] == "succeeded" and (order_id := self._order_in(intent)):
                paid = from_intent(intent)
                yield LedgerEntry(
                    paid.reference, order_id, paid.currency, paid.amount, refunded[paid.reference]
                )

    # Beyond the protocol: what `notices` asks about payments that no saga is following.

    def events(self, types: Collection[str], *, since: datetime) -> Iterator[Json]:
        wanted = {"types": sorted(types), "created": {"gte": int(since.timestamp())}}
        return self.client.each(self.api.events.list, wanted)

    def order_of(self, intent_id: str) -> UUID | None:
        """None if the payment is not this shop's."""
        try:
            return self._order_in(self._retrieve(intent_id))
        except NoSuchPayment:
            return None

    def disputes(self, intent_id: str) -> list[RemoteDispute]:
        found = self.client.each(self.api.disputes.list, {"payment_intent": intent_id})
        return [from_dispute(dispute) for dispute in found]

    def _order_in(self, intent: Json) -> UUID | None:
        return label(intent, ORDER) if label(intent, SHOP) == self.marker else None

    def _retrieve(self, reference: str) -> Json:
        sessions, intents = self.api.checkout.sessions, self.api.payment_intents
        try:
            if _is_session(reference):
                return self.client.call(
                    lambda: sessions.retrieve(reference, {"expand": ["payment_intent"]})
                )
            return self.client.call(lambda: intents.retrieve(reference))
        except Rejection as rejection:
            if rejection.code == "resource_missing":
                raise NoSuchPayment(f"This Stripe account has no {reference}.") from None
            raise

    def _intent(self, reference: str) -> Json | None:
        found = self._retrieve(reference)
        return found.get("payment_intent") if _is_session(reference) else found

    def _refund_labelled(self, intent_id: str, key: UUID) -> RemoteRefund | None:
        return next((refund for refund in self.refunds(intent_id) if refund.key == key), None)

    def _send_refund(self, intent: Json, key: UUID, amount: int) -> RemoteRefund:
        """After a 500 Stripe may still make the refund, so a second key could pay twice.

        A refund in full cannot, since there is no room for two. Any other keeps its key.
        """

        def send(number: int) -> RemoteRefund:
            create = partial(
                self.api.refunds.create,
                {"payment_intent": intent["id"], "amount": amount, "metadata": {REFUND: str(key)}},
                {"idempotency_key": f"refund-{key}-{number}"},
            )
            return from_refund(self.client.call(create))

        *earlier, last = range(KEYS_FOR_A_FULL_REFUND if amount == intent["amount"] else 1)
        for number in earlier:
            with suppress(StoredFailure):
                return send(number)
        return send(last)


def _is_session(reference: str) -> bool:
    return reference.startswith("cs_")


def _refused(key: UUID, amount: int, why: str) -> RemoteRefund:
    return RemoteRefund(reference="", key=key, state=RefundState.FAILED, amount=amount, message=why)


def _blame(rejection: Rejection, charge: Charge) -> GatewayRefusal | GatewayError:
    """A fault in the order is the buyer's to hear of. Any other is in our set-up."""
    total = money.plain(charge.amount, charge.currency)
    if rejection.by_card:
        return GatewayRefusal(str(rejection))
    # The limits depend on the currency that the account settles in, so only Stripe knows them.
    if rejection.code == "amount_too_small":
        return GatewayRefusal(f"The total, {total}, is below the minimum for a card payment.")
    if rejection.code == "amount_too_large":
        return GatewayRefusal(f"The total, {total}, is above the maximum for a card payment.")
    # Stripe may name a method that has been used before only in its message.
    if rejection.param == "payment_method" or "PaymentMethod" in str(rejection):
        return GatewayRefusal("The payment method is unknown, or cannot be used.")
    if rejection.param == "customer_email":
        return GatewayRefusal("The payment provider does not accept this e-mail address.")
    account.alert(f"Stripe would not take the payment of order {charge.order_number}: {rejection}")
    return rejection


def _persist(fetch: Callable[[], Json]) -> Json:
    """For the audit, which nothing retries: one lost page must not waste all the others."""
    for seconds in PAGE_RETRY_SECONDS:
        with suppress(GatewayError):
            return fetch()
        sleep(seconds)
    return fetch()
