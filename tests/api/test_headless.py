"""The guide's example, and a buyer's browser between the caller's site and the sandbox."""

import re
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from tests.support.live import ROOT, LiveShop
from tests.support.receivers import Receiver
from tests.support.servers import eventually
from tests.support.world import body

pytestmark = pytest.mark.embedded


@pytest.fixture(scope="module")
def site():
    with Receiver() as site:
        yield site


@pytest.fixture(scope="module")
def shop(tmp_path_factory, site):
    origin = f"http://{urlsplit(site.url).netloc}"
    with LiveShop(tmp_path_factory.mktemp("headless"), SHOP_CORS_ORIGINS=origin) as shop:
        yield shop.start_demo()


def test_the_example_runs_from_sync_to_refund(shop):
    command = [sys.executable, ROOT / "examples/headless.py", shop.url, shop.key]
    environment = shop.environment | {"no_proxy": "127.0.0.1"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)

    assert done.returncode == 0, done.stdout + done.stderr
    (order,) = shop.get("/api/orders/?limit=1").json()["results"]
    lines = done.stdout.splitlines()
    assert lines[:2] == ["Cart: 31.00", f"With shipping and tax: {order['total']}"]
    assert f"/thanks?lang=en&order={order['id']}: Order {order['number']} is " in lines[2]
    assert [line.removeprefix("Event: order.") for line in lines[3:]] == [
        *("created", "confirmed", "dispatched", "returned", "return_completed"),
        "Refunded: 13.53 USD",
    ]
    eventually(shop.is_quiet)
    assert shop.get("/api/stock/ERP-MUG/").json()["on_hand"] == 39
    shop.command("audit")


@pytest.mark.parametrize("choice", ["Pay", "Decline", "Use a slow bank debit", "Back to the shop"])
def test_a_browser_returns_to_the_callers_site_and_tells_it_no_secret(shop, site, chromium, choice):
    order = body({"CABLE": 1}, payment_method=None, return_url=site.url)
    id = shop.place(order)
    action_url = eventually(lambda: shop.get(f"/api/orders/{id}/").json()["action_url"])
    with chromium.new_context() as context:
        page = context.new_page()
        page.goto(action_url)
        with page.expect_request(f"{site.url}?order={id}") as arrival:
            page.get_by_text(choice, exact=True).click()
        assert "referer" not in arrival.value.all_headers()


def test_a_listed_origin_may_read_the_catalogue_and_nothing_else(shop):
    listed = shop.environment["SHOP_CORS_ORIGINS"]

    def allowed(path, origin=listed, method="GET"):
        reply = shop.request(method, path, Origin=origin, Access_Control_Request_Method="PUT")
        assert "access-control-allow-credentials" not in reply.headers
        return reply.headers if reply.headers.get("access-control-allow-origin") == origin else {}

    assert all(map(allowed, ["/api/products/", "/api/products/CABLE/", "/api/product-groups/"]))
    assert not any(map(allowed, ["/api/orders/", "/api/stock/", "/admin/", "/products/CABLE/"]))
    assert not allowed("/api/products/", "https://elsewhere.example")
    preflight = allowed("/api/products/", method="OPTIONS")
    assert "PUT" not in preflight["access-control-allow-methods"]
    assert "authorization" not in preflight["access-control-allow-headers"]


def test_the_guides_code_is_the_examples():
    guide, example = (ROOT / name for name in ("docs/headless.md", "examples/headless.py"))
    blocks = re.findall(r"```python\n(.+?)```", guide.read_text(), re.DOTALL)
    lines = {line.strip() for block in blocks for line in block.splitlines()}

    assert len(lines) > 5
    assert lines <= {line.strip() for line in example.read_text().splitlines()}
