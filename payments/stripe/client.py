"""Stripe's SDK behind a circuit breaker, and what each of its errors means to us."""

import logging
import re
from collections.abc import Callable, Iterator
from typing import Any

import stripe
from django.conf import settings

from payments.gateway import GatewayError
from payments.stripe import account
from payments.stripe.errors import Rejection, StoredFailure
from payments.stripe.objects import Json
from saga.breaker import Breaker
from shop.network import deadline, http

stripe.enable_telemetry = False
logging.getLogger("stripe").setLevel(logging.WARNING)  # below that it logs whole replies

PAGE_SIZE = 100  # the most that Stripe gives
CONNECT_SECONDS = 3
LONGEST_REST_SECONDS = 60
FAILURES_TO_OPEN = 10  # in a row, so that a Stripe which is only unsteady stays in use
PROBE_SECONDS = 3
SECRETS = re.compile(r"\b(?:[sr]k|whsec)_\S+|\w+_secret_\w+")


class StripeClient:
    def __init__(self) -> None:
        base, timeout = settings.SHOP_STRIPE_API_BASE, settings.SHOP_GATEWAY_TIMEOUT_SECONDS
        self.breaker = Breaker(
            raises=GatewayError, failures_to_open=FAILURES_TO_OPEN, probe_seconds=PROBE_SECONDS
        )
        self.api = stripe.StripeClient(
            settings.SHOP_STRIPE_SECRET_KEY,
            base_addresses=(
                {"api": base, "connect": base, "files": base, "meter_events": base} if base else {}
            ),
            max_network_retries=0,  # the saga retries, and holds no thread while it waits
            http_client=stripe.RequestsClient(
                timeout=(min(CONNECT_SECONDS, timeout), timeout),
                session=http.session(connections=settings.SHOP_GATEWAY_CONCURRENCY),
            ),
        ).v1

    def call(self, request: Callable[[], stripe.StripeObject]) -> Json:
        """Make one request through `api`. No error that leaves here holds a secret."""
        if not settings.SHOP_STRIPE_SECRET_KEY:
            raise GatewayError("SHOP_STRIPE_SECRET_KEY is not set.")
        self.breaker.admit()
        try:
            with deadline.within(settings.SHOP_GATEWAY_TIMEOUT_SECONDS):
                reply = request()
        except stripe.StripeError as error:
            raise self._verdict(error) from None
        self.breaker.answered()
        return reply.to_dict()

    def each(
        self,
        method: Callable[[Any], stripe.StripeObject],
        params: Json,
        *,
        persist: Callable[[Callable[[], Json]], Json] = lambda fetch: fetch(),
    ) -> Iterator[Json]:
        """Every item of a list, newest first. `persist` may try a page more than once."""
        params = {**params, "limit": PAGE_SIZE}
        while True:
            page = persist(lambda: self.call(lambda: method(params)))
            yield from page["data"]
            if not page["has_more"]:
                return
            params["starting_after"] = page["data"][-1]["id"]

    def _verdict(self, error: stripe.StripeError) -> GatewayError:
        """Only a Rejection is a clear answer. After any other, the outcome is unknown."""
        headers, status = error.headers or {}, error.http_status
        match error:
            case stripe.CardError() | stripe.InvalidRequestError():
                self.breaker.answered()
                return Rejection(
                    SECRETS.sub("[hidden]", error.user_message or "Stripe gave no reason."),
                    code=error.code or "",
                    param=error.param or "",
                    by_card=isinstance(error, stripe.CardError),
                )
            case stripe.AuthenticationError():
                why = "Stripe does not accept SHOP_STRIPE_SECRET_KEY."
                self.breaker.failed(why, conclusive=True)
                account.alert(f"{why} No payment or refund can be made until it is replaced.")
            case stripe.PermissionError():
                why = "SHOP_STRIPE_SECRET_KEY lacks a permission."
                account.alert(f"{why} {SECRETS.sub('[hidden]', error.user_message or '')}")
            case stripe.RateLimitError() if getattr(error.error, "code", "") != "lock_timeout":
                why, asked = "Stripe asks for fewer requests.", headers.get("Retry-After", "")
                seconds = int(asked) if asked.isdecimal() else 1
                self.breaker.rest(min(seconds, LONGEST_REST_SECONDS), why)
            case _ if status and status < 500:  # about one object or key, and not Stripe's health
                why = f"Stripe answered {status}, so the outcome is not known yet."
            case _ if headers.get("Idempotent-Replayed") == "true":
                return StoredFailure(f"Stripe repeated its earlier answer, {status}.")
            case _:
                why = f"Stripe answered {status}." if status else "Stripe did not answer."
                self.breaker.failed(why)
        return GatewayError(f"{why} ({error.request_id})" if error.request_id else why)
