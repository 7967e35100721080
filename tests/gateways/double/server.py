"""The double on the network, where requests can be dropped, delayed or lose their replies."""

import hmac
import json
import secrets
import threading
import time
from collections import Counter, defaultdict, deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.gateways.double import pages
from tests.gateways.double.account import Account
from tests.gateways.double.api import Api, Request, error

REFUSALS = {
    "403": error(403, type="invalid_request_error", message="This key may not write refunds."),
    "429": error(429, {"Retry-After": "2"}, type="invalid_request_error", code="rate_limit"),
    "locked": error(429, type="invalid_request_error", code="lock_timeout"),
    "400": error(400, type="invalid_request_error", message="Your account cannot make charges."),
}


class Double:
    """Faults, by name:

    drop   the request never arrives
    lose   it has its effect, and the reply never arrives
    delay  the caller gives up, and the request arrives when the test calls `arrive`
    stall  likewise, but it has begun, so its idempotency key is in use meanwhile
    and "500", "500 late" (see `Api.answer`) and those in REFUSALS.
    """

    def __enter__(self):
        self.server = Server(("127.0.0.1", 0), Handler)
        self.server.double = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.key = f"sk_test_{secrets.token_hex(16)}"
        self.webhook_secret = f"whsec_{secrets.token_hex(16)}"
        self.account = Account(self.url)
        self.api = Api(self.account, self.key)
        self.lock = threading.RLock()
        self.requests, self.delayed, self.faults = [], [], Counter()
        self.latency_seconds = 0
        self.weather = lambda request: None  # gives the fault of a request that has none planned
        self._planned, self._events_sent = defaultdict(deque), 0
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()

    @property
    def settings(self):
        """The key only ever comes with the address that keeps it from the real Stripe."""
        return {
            "SHOP_PAYMENTS": "stripe",
            "SHOP_STRIPE_API_BASE": self.url,
            "SHOP_STRIPE_SECRET_KEY": self.key,
            "SHOP_STRIPE_WEBHOOK_SECRET": self.webhook_secret,
        }

    def plan(self, name, *faults):
        """Give the next requests of this name these faults, in turn."""
        self._planned[name].extend(faults)

    def count(self, name):
        return sum(request.name == name for request in self.requests)

    def serve(self, request):
        """The reply, or None to hang up."""
        time.sleep(self.latency_seconds)
        with self.lock:
            self.requests.append(request)
            planned = self._planned[request.name]
            fault = planned.popleft() if planned else self.weather(request)
            self.faults[fault] += 1
            if fault == "stall":
                self.api.running.add(request.headers["Idempotency-Key"])
            if fault in ("delay", "stall"):
                self.delayed.append(request)
            if fault in ("drop", "delay", "stall"):
                return None
            reply = REFUSALS.get(fault) or self.api.answer(request, fault=fault)
            return None if fault == "lose" else reply

    def arrive(self, request):
        with self.lock:
            self.delayed.remove(request)
            self.api.running.discard(request.headers.get("Idempotency-Key"))
            return self.api.answer(request)

    def webhooks(self):
        """The body and signature of each event that has not been handed out yet."""
        with self.lock:
            events = self.account.all["event"][self._events_sent :]
            self._events_sent += len(events)
        return [(body, self.sign(body)) for body in (json.dumps(e).encode() for e in events)]

    def sign(self, body, *, age_seconds=0):
        at = int(time.time()) - age_seconds
        digest = hmac.new(self.webhook_secret.encode(), b"%d.%s" % (at, body), "sha256")
        return f"t={at},v1={digest.hexdigest()}"

    def charges(self, order_id):
        """The order's intents that took money."""
        return [
            intent
            for intent in self.account.all["payment_intent"]
            if intent["amount_received"] and intent["metadata"].get("order_id") == str(order_id)
        ]

    def kept(self, order_id):
        """(paid, refunded), in Stripe's units."""
        charges = self.charges(order_id)
        paid = sum(intent["amount_received"] for intent in charges)
        return paid, sum(self.account.refunded(intent["id"]) for intent in charges)


class Server(ThreadingHTTPServer):
    request_queue_size = 128


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        double = self.server.double
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        if path.startswith("/pay/"):
            with double.lock:
                reply = pages.visit(double.account, path.removeprefix("/pay/"), body)
        else:
            reply = double.serve(Request(f"{self.command} {path}", body or query, self.headers))
        if reply is None:
            self.close_connection = True
            return
        content = reply.body.encode()
        usual = {"Content-Type": "application/json", "Request-Id": f"req_{secrets.token_hex(7)}"}
        self.send_response(reply.status)
        for name, value in (usual | reply.headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *args):
        pass
