"""The shop's callers. Each remembers everything that it was told."""

import json
import time
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from itertools import count

from tests.support.servers import eventually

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
    (): 55,
    ("repeat",): 6,
    ("cancel",): 8,
    ("dispatch",): 8,
    ("cancel", "dispatch"): 4,  # side by side, so that they race
    ("send_back",): 4,
    ("withdraw", "dispatch_once_ready"): 3,
    ("withdraw", "cancel_once_ready"): 2,
    ("send_with_a_label",): 3,
    ("buy_label", "cancel_once_ready"): 2,
    ("buy_label", "withdraw"): 1,
    ("erase",): 4,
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
    answers: dict = field(default_factory=dict)  # the status of each afterthought's reply

    @classmethod
    def draw(cls, number, random):
        def weighted(options):
            return random.choices(list(options), list(options.values()))[0]

        skus = random.sample(["BOOK", "PEN", "LAMP"], random.randint(1, 3))
        items = {sku: random.randint(1, 3) for sku in skus}
        if random.random() < 0.15:
            items["RARE"] = 1
        body = order(items, weighted(METHODS)) | {"email": f"buyer-{number}@example.com"}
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

    def dispatch(self, buyer, tracking_number=None):
        path = f"/api/shipments/{buyer.order_id}/dispatch/"
        parcel = {"tracking_number": tracking_number or buyer.key}
        buyer.answers["dispatch"], _ = self.post(path, parcel, {}, expected=(200, 404, 409))

    def cancel_once_ready(self, buyer):
        if self.becomes_ready(buyer):
            self.cancel(buyer)

    def dispatch_once_ready(self, buyer):
        if self.becomes_ready(buyer):
            self.dispatch(buyer)

    def send_back(self, buyer):
        self.dispatch_once_ready(buyer)
        self.return_a_unit(buyer, unsent=False)

    def withdraw(self, buyer):
        if self.becomes_ready(buyer):
            self.return_a_unit(buyer, unsent=True)

    def return_a_unit(self, buyer, *, unsent):
        unit = buyer.body["items"][0] | {"quantity": 1, "restock": True, "unsent": unsent}
        self.once(buyer, "return", f"/api/orders/{buyer.order_id}/returns/", {"items": [unit]})

    def buy_label(self, buyer):
        if self.becomes_ready(buyer):
            return self.once(buyer, "label", f"/api/shipments/{buyer.order_id}/labels/", {})
        return None

    def send_with_a_label(self, buyer):
        if label := self.buy_label(buyer):
            path = f"/api/shipments/{buyer.order_id}/labels/{label['id']}/"
            label = self.read(path, until=lambda label: label["status"] != "buying")
            self.dispatch(buyer, label["tracking_number"])

    def erase(self, buyer):
        self.dispatch_once_ready(buyer)
        self.once(buyer, "erasure", "/api/erasures/", {"email": buyer.body["email"]})

    def becomes_ready(self, buyer):
        """Whether its order is confirmed, in which case this waits until it may leave."""
        order = self.read(f"/api/orders/{buyer.order_id}/", until=lambda order: order["settled_at"])
        if confirmed := order["status"] == "confirmed":
            path = f"/api/shipments/{buyer.order_id}/"
            self.read(path, until=lambda shipment: shipment["status"] != "created")
        return confirmed

    def once(self, buyer, what, path, body):
        """Start a saga under the buyer's key. Its resource, or None if it was refused."""
        headers = {"Idempotency-Key": buyer.key}
        status, reply = self.post(path, body, headers, expected=(200, 201, 202, 409))
        buyer.answers[what] = status
        return json.loads(reply) if status in (200, 201, 202) else None

    def read(self, path, *, until):
        def reached():
            _, reply = self.send("GET", path, None, {}, expected=(200,))
            return (until(found := json.loads(reply)) or time.sleep(0.2)) and found

        return eventually(reached, seconds=GIVE_UP_SECONDS, what=path)

    def post(self, path, body, headers, *, expected):
        return self.send("POST", path, json.dumps(body).encode(), headers, expected=expected)

    def send(self, method, path, body, headers, *, expected):
        deadline = time.monotonic() + GIVE_UP_SECONDS
        ports, turn = list(self.shop.ports.values()), next(self._turns)
        while True:
            status, reply = self.send_once(ports[turn % len(ports)], method, path, body, headers)
            if status not in (None, 503) or time.monotonic() > deadline:
                break
            self.retries.append(status)
            turn += 1
            time.sleep(0.2)
        if status not in expected:
            self.surprises.append(f"{method} {path} answered {status}: {reply[:200]!r}")
        return status, reply

    def send_once(self, port, method, path, body, headers):
        own = {"Authorization": f"Api-Key {self.shop.key}", "Content-Type": "application/json"}
        connection = HTTPConnection("127.0.0.1", port, timeout=REPLY_SECONDS)
        try:
            connection.request(method, path, body, headers | own)
            reply = connection.getresponse()
            return reply.status, reply.read()
        except OSError, HTTPException:
            return None, b""
        finally:
            connection.close()
