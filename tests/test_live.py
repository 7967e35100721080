"""The real thing: a web server, a Celery worker and beat, in their own processes."""

import json
import shlex
import subprocess

import pytest

from tests.support.live import LiveShop
from tests.support.servers import eventually
from tests.support.world import body


@pytest.mark.embedded
def test_the_demos_curl_line_confirms_an_order(tmp_path):
    with LiveShop(tmp_path, SHOP_PAYMENTS="") as shop:
        shop.start_demo()
        curl = next(line for line in shop.log("web").splitlines() if line.startswith("curl"))
        reply = subprocess.run([*shlex.split(curl), "--noproxy", "*"], capture_output=True)

        assert shop.settled(json.loads(reply.stdout)["id"])["status"] == "confirmed"
        assert "everything agrees" in shop.command("audit").stdout


@pytest.mark.embedded
def test_the_demo_refuses_a_database_that_it_did_not_create(tmp_path):
    with LiveShop(tmp_path) as shop:
        shop.command("migrate", "--database", "orders")
        refusal = shop.command("demo", "--port", str(shop.port), check=False)

    assert refusal.returncode == 1
    assert "did not create the orders database" in refusal.stderr


@pytest.mark.services
def test_an_order_goes_from_checkout_to_delivery(production):
    production.add_product("BOOK", price="19.99", stock=3)
    order = production.request("POST", "/api/orders/", body({"BOOK": 2}), Prefer="wait=10").json()
    assert production.settled(order["id"])["status"] == "confirmed"

    shipment = f"/api/shipments/{order['id']}/"
    eventually(lambda: production.get(shipment).json()["status"] == "ready")
    production.request("POST", f"{shipment}dispatch/", {"tracking_number": "T1"})
    eventually(lambda: production.get("/api/stock/BOOK/").json()["on_hand"] == 1)
    eventually(lambda: production.get(f"/api/orders/{order['id']}/").json()["delivery"])

    assert "everything agrees" in production.command("audit").stdout
