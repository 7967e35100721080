"""Stripe as a gateway: a Checkout Session if the buyer pays on its page, else a PaymentIntent.

Only refunds use idempotency keys of ours. Opening moves no money and an intent is paid at most
once, so a repeat of those is harmless, while a reused key could replay a 500 for a day.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from time import sleep
from typing import Any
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
from payments.stripe.amounts import THREE_DECIMALS, gone_back, to_stripe
from payments.stripe.errors import Rejection, StoredFailure
from payments.stripe.objects import (
    Json,
    from_dispute,
    from_intent,
    from_refund,
    from_session,
    has_gone_back,
)
from shop.values import money

KEYS_FOR_A_FULL_REFUND = 4
PAGE_RETRY_SECONDS = (0.2, 1, 2, 4, 8)


class StripeGateway:
    def __init__(self) -> None:
        from payments.stripe.client import StripeClient  # which loads the SDK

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
        if label(found, SHOP) != self.marker:
            raise NoSuchPayment(f"{reference} is not a payment of this shop.")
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
        return [from_refund(each) for each in self._of_payment(self.api.refunds.list, reference)]

    def disputes(self, reference: str) -> list[RemoteDispute]:
        return [from_dispute(each) for each in self._of_payment(self.api.disputes.list, reference)]

    def ledger(self, *, since: datetime | None) -> Iterator[LedgerEntry]:
        """Refunds and disputes are younger than their payment, so one window serves every list.

        The account may hold other software's payments, whose amounts are never converted.
        """
        window = {"created": {"gte": int(since.timestamp())}} if since else {}
        refunds = self._gone_back(self.api.refunds.list, window)
        disputes = self._gone_back(self.api.disputes.list, window)
        for intent in self.client.each(self.api.payment_intents.list, window, persist=_persist):
            ours = intent["status"] == "succeeded" and label(intent, SHOP) == self.marker
            if ours and (order_id := label(intent, ORDER)):
                paid = from_intent(intent)
                refunded, withdrawn = (
                    sum(gone_back(amount, paid.currency)[0] for amount in of.get(intent["id"], ()))
                    for of in (refunds, disputes)
                )
                yield LedgerEntry(
                    paid.reference, order_id, paid.currency, paid.amount, refunded, withdrawn
                )

    @staticmethod
    def rounding_unit(currency: str) -> int:
        return 10 if currency in THREE_DECIMALS else 1

    def events(self, types: Collection[str], *, since: datetime) -> Iterator[Json]:
        """Beyond the protocol: for the poll that makes up for lost webhooks."""
        wanted = {"types": sorted(types), "created": {"gte": int(since.timestamp())}}
        return self.client.each(self.api.events.list, wanted)

    def _of_payment(self, listing: Callable[[Any], Any], reference: str) -> list[Json]:
        """Oldest first."""
        if _is_session(reference):
            intent = self._intent(reference)
            return self._of_payment(listing, intent["id"]) if intent else []
        return list(self.client.each(listing, {"payment_intent": reference}))[::-1]

    def _gone_back(self, listing: Callable[[Any], Any], window: Json) -> dict[str, list[int]]:
        """The amounts of refunds or of disputes, by intent, in Stripe's units."""
        amounts = defaultdict(list)
        for each in filter(has_gone_back, self.client.each(listing, window, persist=_persist)):
            amounts[each["payment_intent"]].append(each["amount"])
        return amounts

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
    if rejection.param == "customer":
        return GatewayRefusal("The payment provider does not know this customer.")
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
