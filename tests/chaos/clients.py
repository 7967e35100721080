"""The shop's callers, and its webhook's receiver. Each remembers everything that it was told."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

ADDRESS = {
    "name": "A Buyer",
    "line1": "1 Main St",
    "city": "Austin",
    "region": "TX",
    "postal_code": "78701",
    "country": "US",
}
PRICES = {"BOOK": "19.99", "PEN": "2.50", "LAMP": "45.00", "RARE": "99.00", "HELD": "5.00"}
COUPON, COUPON_OFF = "CHAOS", "1.00"
METHODS = {"pm_ok": 84, "pm_declined": 8, "pm_lost_reply": 6, "pm_hang": 2}
AFTERTHOUGHTS = {
    (): 74,
    ("repeat",): 6,
    ("cancel",): 8,
    ("dispatch",): 8,
    ("cancel", "dispatch"): 4,  # side by side, so that they race
}
REPLY_SECONDS = 4  # then the caller tries the other web process
GIVE_UP_SECONDS = 180


def opening_stock(orders):
    """RARE sells out about half-way through. The coupon has as many uses, and runs out too."""
    return dict.fromkeys(PRICES, orders * 10) | {"RARE": orders // 20 + 1}


@dataclass
class Buyer:
    key: str
    body: dict
    waits: bool = False
    cancels_at_once: bool = False
    afterthoughts: tuple = ()
    touched: bool = False  # by a fault that outlasts a step's deadline
    told: list = field(default_factory=list)  # the order, as each reply showed it
    answers: dict = field(default_factory=dict)  # the status of its cancel and its dispatch

    @classmethod
    def draw(cls, number, random):
        def weighted(options):
            return random.choices(list(options), list(options.values()))[0]

        skus = random.sample(["BOOK", "PEN", "LAMP"], random.randint(1, 3))
        items = {sku: random.randint(1, 3) for sku in skus}
        if random.random() < 0.15:
            items["RARE"] = 1
        body = order(items, weighted(METHODS))
        if random.random() < 0.15:
            body["coupon"] = COUPON
        if random.random() < 0.04:
            body["address"] = ADDRESS | {"line1": "REFUSE"}
        waits, cancels = random.random() < 0.1, random.random() < 0.05
        return cls(f"key-{number}", body, waits, cancels, weighted(AFTERTHOUGHTS))

    @property
    def order_id(self):
        return self.told[0]["id"]


def order(items, payment_method="pm_ok"):
    return {
        "email": "buyer@example.com",
        "items": [{"sku": sku, "quantity": quantity} for sku, quantity in items.items()],
        "address": ADDRESS,
        "payment_method": payment_method,
    }


class Clients:
    """Retries as a good caller does: the same key, after no reply or a 503, on the next server."""

    def __init__(self, shop):
        self.shop = shop
        self.retries = []
        self.surprises = []  # replies that no fault excuses
        self._turns = count()

    def buy(self, buyer):
        headers = {"Idempotency-Key": buyer.key} | ({"Prefer": "wait=1"} if buyer.waits else {})
        status, reply = self.post("/api/orders/", buyer.body, headers, expected=(200, 201))
        if status in (200, 201):
            buyer.told.append(json.loads(reply))
            if buyer.cancels_at_once:
                self.cancel(buyer)

    repeat = buy

    def cancel(self, buyer):
        path = f"/api/orders/{buyer.order_id}/cancel/"
        status, _ = self.post(path, {}, {}, expected=(202, 409))
        buyer.answers.setdefault("cancel", status)

    def dispatch(self, buyer):
        path = f"/api/shipments/{buyer.order_id}/dispatch/"
        parcel = {"tracking_number": buyer.key}
        buyer.answers["dispatch"], _ = self.post(path, parcel, {}, expected=(200, 404, 409))

    def post(self, path, body, headers, *, expected):
        deadline = time.monotonic() + GIVE_UP_SECONDS
        ports, turn = list(self.shop.ports.values()), next(self._turns)
        while True:
            status, reply = self.post_once(ports[turn % len(ports)], path, body, headers)
            if status not in (None, 503) or time.monotonic() > deadline:
                break
            self.retries.append(status)
            turn += 1
            time.sleep(0.2)
        if status not in expected:
            self.surprises.append(f"POST {path} answered {status}: {reply[:200]!r}")
        return status, reply

    def post_once(self, port, path, body, headers):
        own = {"Authorization": f"Api-Key {self.shop.key}", "Content-Type": "application/json"}
        connection = HTTPConnection("127.0.0.1", port, timeout=REPLY_SECONDS)
        try:
            connection.request("POST", path, json.dumps(body).encode(), headers | own)
            reply = connection.getresponse()
            return reply.status, reply.read()
        except (OSError, HTTPException):
            return None, b""
        finally:
            connection.close()


class Receiver(ThreadingHTTPServer):
    """A webhook endpoint. `events` has each one's order id and type, by its own id."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.events = {}
        self.answering = threading.Event()  # clear it, and requests are held
        self.answering.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        with suppress(ConnectionError, json.JSONDecodeError):  # its sender was killed
            super().handle()

    def do_POST(self):
        event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.events[event["id"]] = (event["subject"], event["type"])
        self.server.answering.wait()
        self.wfile.write(b"HTTP/1.1 204 No Content\r\n\r\n")

    def log_message(self, *args):
        pass
