"""A storefront and an ERP on Shop's API, from the first sync to a refund. See docs/headless.md.

Run it against `shop demo`, with the key that the demo prints:

    python examples/headless.py http://127.0.0.1:8000 KEY
"""

import re
import sys
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

import requests
from requests.adapters import HTTPAdapter, Retry

ADDRESS = {"name": "A Buyer", "line1": "1 Main St", "city": "Austin", "postal_code": "78701"}
PLACE = {"country": "US", "region": "TX"}


class Shop:
    def __init__(self, url: str, key: str) -> None:
        self.url, self.http, self.cursor = url, requests.Session(), None
        self.http.headers["Authorization"] = f"Api-Key {key}"
        # Every write is safe to send again, so any method may be retried.
        retry = Retry(total=5, allowed_methods=None, status_forcelist=[503], backoff_factor=0.5)
        self.http.mount(url, HTTPAdapter(max_retries=retry))

    def call(self, method: str, path: str, body: Any = None, **options: Any) -> Any:
        url = f"{self.url}/api/{path}"
        reply = self.http.request(method, url, json=body, timeout=30, **options)
        if not reply.ok:
            raise RuntimeError(f"{method} {path}: {reply.json()['detail']}")
        return reply.json()

    def events(self) -> Iterator[Any]:
        """What is new. Store the cursor in the transaction that stores what you did about it."""
        while (page := self.call("GET", "events/", params={"after": self.cursor}))["results"]:
            yield from page["results"]
            self.cursor = page["cursor"]


def sync(shop: Shop) -> None:
    products = [
        {"sku": "ERP-MUG", "name": "Mug", "price": "12.50", "weight_grams": 350},
        {"sku": "ERP-TEA", "name": "Tea", "price": "6.00", "weight_grams": 120},
    ]
    shop.call("PUT", "products/", products)
    shop.call("PUT", "stock/", [{"sku": each["sku"], "on_hand": 40} for each in products])


def check_out(shop: Shop, cart: Any, *, reference: str, return_url: str) -> Any:
    print("Cart:", shop.call("POST", "quotes/", {"items": cart})["total"])
    total = shop.call("POST", "quotes/", {"items": cart, "address": PLACE})["total"]
    print("With shipping and tax:", total)
    purchase = {
        "items": cart,
        "email": "buyer@example.com",
        "address": ADDRESS | PLACE,
        "expected_total": total,
        "reference": reference,
        "metadata": {"channel": "web"},
        "return_url": return_url,
    }
    headers = {"Idempotency-Key": reference, "Prefer": "wait=10"}
    order = shop.call("POST", "orders/", purchase, headers=headers)
    while not (order["action_url"] or order["settled_at"]):  # a busy shop answers sooner
        time.sleep(0.2)
        order = shop.call("GET", f"orders/{order['id']}/")
    return order


def thank_you_page(shop: Shop) -> HTTPServer:
    """Your own site. The buyer lands here whether or not they paid, so ask Shop which."""

    class Page(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            order = shop.call("GET", f"orders/{parse_qs(urlsplit(self.path).query)['order'][0]}/")
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"Order {order['number']} is {order['status']}.".encode())

        def log_message(self, *args: Any) -> None:
            pass

    site = HTTPServer(("127.0.0.1", 0), Page)
    threading.Thread(target=site.serve_forever, daemon=True).start()
    return site


def pay_as_the_buyer(action_url: str) -> None:
    """Stands in for a browser at the sandbox's page."""
    browser = requests.Session()
    form = browser.get(action_url, timeout=30).text
    (token,) = re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', form)
    page = browser.post(action_url, {"csrfmiddlewaretoken": token, "choice": "pay"}, timeout=30)
    print(f"Back at {page.url}: {page.text}")


def handle(shop: Shop, event: Any) -> None:
    """The ERP's part. Each write can be repeated, should it die before storing its cursor."""
    order_id, number = event["subject"], event["data"]["number"]
    if event["type"] == "order.confirmed":
        while shop.call("GET", f"shipments/{order_id}/")["status"] == "created":
            time.sleep(0.2)  # shipping hears of the confirmation a moment later
        shop.call("POST", f"shipments/{order_id}/dispatch/", {"tracking_number": f"1Z{number}"})
    elif event["type"] == "order.dispatched":
        terms = {"items": [{"sku": "ERP-MUG", "quantity": 1, "restock": True}]}
        key = {"Idempotency-Key": event["id"]}
        shop.call("POST", f"orders/{order_id}/returns/", terms, headers=key)


def follow(shop: Shop, reference: str, *, until: str) -> None:
    for _ in range(300):
        for event in shop.events():
            if event["data"].get("reference") == reference:
                print("Event:", event["type"])
                handle(shop, event)
                if event["type"] == until:
                    return
        time.sleep(0.2)
    raise TimeoutError(f"There has been no {until}.")


def main(url: str, key: str) -> None:
    shop, reference = Shop(url.rstrip("/"), key), f"WEB-{uuid4().hex[:8]}"
    sync(shop)
    cart = [{"sku": "ERP-MUG", "quantity": 2}, {"sku": "ERP-TEA", "quantity": 1}]
    return_url = f"http://127.0.0.1:{thank_you_page(shop).server_port}/thanks?lang=en"
    order = check_out(shop, cart, reference=reference, return_url=return_url)
    pay_as_the_buyer(order["action_url"])
    follow(shop, reference, until="order.return_completed")
    (order,) = shop.call("GET", "orders/", params={"reference": reference})["results"]
    print("Refunded:", order["refunded"], order["currency"])


if __name__ == "__main__":
    main(*sys.argv[1:])
