"""Stripe's API layer: keys, routes, expansion and idempotency."""

import json
import re
import time
from dataclasses import dataclass, field

from stripe import params as shapes
from stripe.params import checkout

from tests.gateways.double.account import ApiError, invalid
from tests.gateways.double.params import check, decode

KEY_LIFETIME_SECONDS = 24 * 3600
INTENTS, SESSIONS, ID = "/v1/payment_intents", "/v1/checkout/sessions", r"/(\w+)"
# A request's name, its address, and the SDK's type for its parameters.
ROUTES = [
    ("create_intent", f"POST {INTENTS}", shapes.PaymentIntentCreateParams),
    ("confirm", f"POST {INTENTS}{ID}/confirm", shapes.PaymentIntentConfirmParams),
    ("cancel", f"POST {INTENTS}{ID}/cancel", shapes.PaymentIntentCancelParams),
    ("read", f"GET {INTENTS}{ID}", shapes.PaymentIntentRetrieveParams),
    ("create_session", f"POST {SESSIONS}", checkout.SessionCreateParams),
    ("expire", f"POST {SESSIONS}{ID}/expire", checkout.SessionExpireParams),
    ("read", f"GET {SESSIONS}{ID}", checkout.SessionRetrieveParams),
    ("create_refund", "POST /v1/refunds", shapes.RefundCreateParams),
    ("list_payment_intent", f"GET {INTENTS}", shapes.PaymentIntentListParams),
    ("list_refund", "GET /v1/refunds", shapes.RefundListParams),
    ("list_dispute", "GET /v1/disputes", shapes.DisputeListParams),
    ("list_event", "GET /v1/events", shapes.EventListParams),
]


@dataclass(eq=False)
class Request:
    address: str
    form: str
    headers: dict
    name: str = "unknown"
    ids: tuple = ()
    shape: type | None = None

    def __post_init__(self):
        for name, pattern, shape in ROUTES:
            if match := re.fullmatch(pattern, self.address):
                self.name, self.ids, self.shape = name, match.groups(), shape


@dataclass
class Reply:
    status: int
    body: str
    headers: dict = field(default_factory=dict)


def error(status, headers=None, **fields):
    return Reply(status, json.dumps({"error": fields}), headers or {})


BROKEN = error(500, type="api_error", message="An unknown error occurred.")


class Api:
    def __init__(self, account, key):
        self.account, self.key = account, key
        self.stored = {}  # by idempotency key: (when, the request, its reply)
        self.running = set()

    def answer(self, request, *, fault=None):
        """A fault of "500" breaks it before it has had its effect, and "500 late" after."""
        if (given := request.headers.get("Authorization", "")) != f"Bearer {self.key}":
            return error(401, type="invalid_request_error", message=f"Invalid API Key: {given}")
        key, asked = request.headers.get("Idempotency-Key"), (request.address, request.form)
        if key in self.running:
            return error(409, type="invalid_request_error", code="idempotency_key_in_use")
        when, earlier, reply = self.stored.get(key, (0, None, None))
        if time.time() - when < KEY_LIFETIME_SECONDS:
            if earlier != asked:
                return error(400, type="idempotency_error", message="This key had other params.")
            return Reply(reply.status, reply.body, {"Idempotent-Replayed": "true"})
        reply = BROKEN if fault == "500" else self._execute(request)
        reply = BROKEN if fault == "500 late" else reply
        if key and reply.status not in (400, 404):
            self.stored[key] = (time.time(), asked, reply)
        return reply

    def _execute(self, request):
        try:
            return Reply(200, json.dumps(self._result(request)))
        except ApiError as refusal:
            return error(refusal.status, **refusal.error)

    def _result(self, request):
        if request.shape is None:
            raise invalid(f"Unrecognized request URL ({request.address}).", status=404)
        check(params := decode(request.form), request.shape)
        if request.name.startswith("list_"):
            page = self.account.page(request.name.removeprefix("list_"), params)
            return page | {"url": request.address.removeprefix("GET ")}
        if request.name == "read":
            result = self.account.get(*request.ids)
        else:
            result = getattr(self.account, request.name)(*request.ids, params)
        expanded = (name for name in params.get("expand", ()) if result[name])
        return result | {name: self.account.get(result[name]) for name in expanded}
