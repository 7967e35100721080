"""EasyPost's shipments on loopback, with state. It has never been compared with the real service.

Paths, bodies and the shape of errors follow the SDK's source. That a second purchase is refused
with SHIPMENT.POSTAGE.EXISTS is what other integrations report.
"""

import hashlib
import hmac
import json
import re
import unicodedata
from collections import defaultdict, deque
from uuid import uuid4

from tests.support.receivers import Receiver

KEY, SECRET = "EZTK-double", "sécret"
RATES = [("UPS", "Ground", "12.10"), ("USPS", "Priority", "9.80"), ("USPS", "Express", "41.00")]
ROUTE = re.compile(r"/v2/shipments(?:/(shp_\w+)(?:/(buy|refund))?)?")


class Refusal(Exception):
    def __init__(self, status, code, message="No.", errors=()):
        self.reply = status, {"error": {"code": code, "message": message, "errors": list(errors)}}


class EasyPostDouble(Receiver):
    """`faults[call]` is what befalls the next calls: "lose request", "lose reply" or a Refusal.

    After those, `luck()` decides. The calls are create, read, buy and refund.
    """

    def __init__(self):
        super().__init__(keep=1)
        self.base = f"http://127.0.0.1:{self.server_port}"
        self.shipments, self.calls, self.rates = {}, [], RATES
        self.faults, self.luck = defaultdict(deque), lambda: None
        self.answer = self._answer

    @property
    def settings(self):
        return {
            "SHOP_CARRIER": "easypost",
            "SHOP_EASYPOST_API_BASE": self.base,
            "SHOP_EASYPOST_API_KEY": KEY,
            "SHOP_EASYPOST_WEBHOOK_SECRET": SECRET,
            "SHOP_SENDER": {"line1": "9 Dock Rd", "postal_code": "94104", "country": "US"},
        }

    @property
    def sold(self):
        return [each for each in self.shipments.values() if each["postage_label"]]

    def _answer(self, handler):
        id, action = ROUTE.fullmatch(handler.path).groups()
        call = action or ("read" if id else "create")
        assert handler.command == ("GET" if call == "read" else "POST")
        self.calls.append(call)
        fault = self.faults[call].popleft() if self.faults[call] else self.luck()
        try:
            if handler.headers["Authorization"] != f"Bearer {KEY}":
                raise Refusal(401, "APIKEY.INACTIVE", "This api key is no longer active.")
            if isinstance(fault, Refusal):
                raise fault
            if fault != "lose request":
                reply = getattr(self, call)(id, json.loads(self.posts[-1].body or "{}"))
        except Refusal as refusal:
            reply = refusal.reply
        if isinstance(fault, str):
            handler.close_connection = True
            return
        body = json.dumps(reply[1]).encode()
        head = f"HTTP/1.1 {reply[0]} -\r\nContent-Length: {len(body)}\r\n\r\n"
        handler.wfile.write(head.encode() + body)

    def create(self, _, body):
        asked = body["shipment"]
        assert set(asked) == {"reference", "to_address", "from_address", "parcel"}  # buys nothing
        for side in ("to_address", "from_address"):
            if "street1" not in asked[side]:
                errors = [{"field": side, "message": "is incomplete"}]
                raise Refusal(422, "SHIPMENT.INVALID_PARAMS", "Invalid parameters.", errors)
        id = f"shp_{uuid4().hex}"
        rates = [
            {"id": f"rate_{uuid4().hex}", "object": "Rate", "currency": "USD"}
            | dict(zip(("carrier", "service", "rate"), rate, strict=True))
            for rate in self.rates
        ]
        messages = [] if rates else [{"carrier": "USPS", "message": "Too large."}]
        unsold = dict.fromkeys(["postage_label", "tracking_code", "refund_status", "selected_rate"])
        fresh = {"id": id, "object": "Shipment", "status": "unknown", "rates": rates}
        self.shipments[id] = asked | fresh | unsold | {"messages": messages}
        return 201, self.shipments[id]

    def read(self, id, _=None):
        if id not in self.shipments:
            raise Refusal(404, "NOT_FOUND", "The requested resource could not be found.")
        return 200, self.shipments[id]

    def buy(self, id, body):
        _, shipment = self.read(id)
        if shipment["postage_label"]:
            raise Refusal(422, "SHIPMENT.POSTAGE.EXISTS", "Postage already exists.")
        (shipment["selected_rate"],) = (
            r for r in shipment["rates"] if r["id"] == body["rate"]["id"]
        )
        label = {"id": f"pl_{uuid4().hex}", "label_url": f"{self.base}/labels/{id}.png"}
        shipment.update(postage_label=label, tracking_code=f"94{uuid4().int % 10**20:020}")
        return 200, shipment

    def refund(self, id, _):
        _, shipment = self.read(id)
        if not shipment["postage_label"] or shipment["refund_status"] == "submitted":
            raise Refusal(422, "SHIPMENT.REFUND.UNAVAILABLE", "Unable to request refund.")
        shipment["refund_status"] = "submitted"
        return 200, shipment


def signed(body, secret=SECRET):
    key = unicodedata.normalize("NFKD", secret).encode()
    return {
        "X-Hmac-Signature": f"hmac-sha256-hex={hmac.new(key, body, hashlib.sha256).hexdigest()}"
    }


def tracker_event(tracking_code, status):
    tracker = {"object": "Tracker", "tracking_code": tracking_code, "status": status}
    event = {"id": f"evt_{uuid4().hex}", "description": "tracker.updated", "result": tracker}
    return json.dumps(event).encode()
