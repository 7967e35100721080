"""This release shows whole, and finishes, all that each recorded release stored."""

import os
from decimal import Decimal
from uuid import uuid4

import pytest
from standardwebhooks import Webhook

from tests.support.live import WAITING, LiveShop
from tests.support.receivers import Receiver
from tests.support.servers import Redis, eventually, require
from tests.upgrade.fixtures import RELEASES, restore
from tests.upgrade.upgraded import DISPUTES, Upgraded, missing

FLAGGED = {
    "failing": "Cannot undo charge",
    "taken-over": "Cannot undo charge",
    "return-failing": "A refund of 20.00 USD failed",
    "return-taken-over": "20.00 USD",
    "dispute-open": "bank disputes 52.99 USD",
    "refunded-outside": "10.00 USD was refunded at the gateway",
}
HELD = ("dispute-open", "refunded-outside")
UNFINISHED = [
    *WAITING["events"],
    *(
        ("default", f"shop_delivery WHERE status = 'pending' AND subscriber = '{name}'")
        for name in ("orders", "inventory", "shipping", "email")
    ),
]
WEBHOOKS = "SELECT event_id FROM shop_delivery WHERE subscriber LIKE 'webhook:%' AND status = '{}'"


@pytest.fixture(scope="module", params=RELEASES)
def upgraded(request, tmp_path_factory):
    """What it shows is read before any worker starts."""
    require("redis-server")
    url = os.environ.get("TEST_POSTGRES_URL", "")
    with Redis() as redis, Receiver() as receiver:
        environment = {
            "SHOP_DATABASE_URL": url and f"{url}_{uuid4().hex[:8]}",
            "SHOP_REDIS_URL": redis.url,
            "SHOP_WEBHOOKS_ALLOW_PRIVATE": "true",
        }
        with LiveShop(tmp_path_factory.mktemp("upgraded"), **environment) as shop:
            notes = restore(request.param, shop, webhook_url=receiver.url)
            shop.command("migrate")
            shop.launch("web")
            eventually(lambda: "Serving" in shop.log("web"))
            upgraded = Upgraded(shop, notes, receiver)
            upgraded.shown = {path: shop.get(path).json() for path in notes["shown"]}
            upgraded.unsent = webhooks(shop, "pending") | webhooks(shop, "dead")
            assert all(shop.sql(alias, f"SELECT 1 FROM {rows}") for alias, rows in UNFINISHED)
            upgraded.let_the_bank_decide()
            shop.launch("worker", "beat")
            shop.wait_until_working()
            yield upgraded


def webhooks(shop, status):
    return {str(id).replace("-", "") for (id,) in shop.sql("default", WEBHOOKS.format(status))}


def minor(amount):
    return int(Decimal(amount) * 100)


def test_the_api_shows_all_that_it_showed(upgraded):
    """But a dispute counts as withdrawn until it is read again, and parcels are held."""
    expected = upgraded.notes["shown"]
    for name in DISPUTES:
        expected[f"/api/payments/{upgraded.orders[name]['id']}/"]["status"] = "charged_back"
    for name in HELD:
        expected[f"/api/shipments/{upgraded.orders[name]['id']}/"]["status"] = "on_hold"
    for id in (noted["id"] for noted in upgraded.orders.values()):
        # An order catches up with a refund whose event was still on its way.
        order, payment = expected[f"/api/orders/{id}/"], expected.get(f"/api/payments/{id}/", {})
        if order.get("refunded") != (refunded := payment.get("refunded", "0.00")):
            order["refunded"] = refunded
            order.pop("updated_at", None)

    assert missing(expected, upgraded.shown) == []


def test_orders_show_their_refunds_returns_and_parcels_at_once(upgraded):
    def shown(name):
        return upgraded.shown[f"/api/orders/{upgraded.orders[name]['id']}/"]

    refunded = {"called-off": "52.99", "paid-by-hand": "52.99", "returned": "23.00"}
    refunded |= {"refunded-outside": "10.00", "failing": "0.00", "return-failing": "0.00"}
    assert {name: shown(name)["refunded"] for name in refunded} == refunded
    assert sorted(each["amount"] for each in shown("returned")["returns"]) == ["20.00", "3.00"]
    assert [each["tracking_number"] for each in shown("delivered")["parcels"]] == ["T-delivered"]
    assert [each["tax"] for each in shown("dispatched")["taxes"]] == ["4.04"]


def test_buyers_and_staff_open_every_order(upgraded):
    for name, noted in upgraded.orders.items():
        if "page" in noted:
            assert f"The {name}" in upgraded.page(noted["page"]).text
        assert f"The {name}" in upgraded.page(upgraded.admin_url(name), by="ann").text
    assert "T-delivered" in upgraded.page(upgraded.orders["delivered"]["page"]).text
    for path in ("", "orders/order/", "orders/return/", "shipping/shipment/", "shop/delivery/"):
        upgraded.page(f"/admin/{path}", by="ann")
    upgraded.page(upgraded.notes["upload"], by="ann")


def test_a_repeated_request_does_nothing_again(upgraded):
    for sent in upgraded.notes["repeatable"]:
        reply = upgraded.shop.request(
            "POST", sent["path"], sent["data"], Idempotency_Key=sent["key"]
        )
        assert reply.status_code == 200, (sent, reply.text)
        if sent["path"] == "/api/orders/":
            assert reply.json()["id"] == upgraded.orders[sent["key"]]["id"]
    assert upgraded.shop.get("/api/stock/LAMP/").json()["available"] == 7


def test_visitors_keep_their_carts_and_orders(upgraded):
    assert "The browsing" in upgraded.page("/cart/", by="browsing").text
    assert upgraded.orders["bought"]["page"] in upgraded.page("/orders/", by="bought").text
    assert "The bought" not in upgraded.page("/cart/", by="bought").text


def test_products_are_found_and_their_photos_have_no_metadata(upgraded):
    assert "lamp.jpg.webp" in upgraded.page("/?q=lamps").text
    assert "A &lt;b&gt; lamp" in upgraded.page("/products/LAMP/").text
    served = upgraded.page("/media/products/lamp.jpg").content
    photos = upgraded.shop.directory / "data/media/products"

    assert served.startswith(b"\xff\xd8")
    assert b"SECRET" not in served + (photos / "lamp.jpg").read_bytes()
    assert not (photos / "replaced.jpg").exists()


def test_everything_is_finished_and_nothing_moves_twice(upgraded):
    operators_are_still_called(upgraded)
    buyers_pay(upgraded)
    operators_finish_refunds(upgraded)
    warehouse_decides(upgraded)
    upgraded.settle(lambda: endings(upgraded))
    dead_letters_are_replayed(upgraded)
    eventually(upgraded.shop.is_quiet)

    assert endings(upgraded) == []
    needy = upgraded.shop.get("/api/orders/?needs_attention=true").json()["results"]
    assert sorted(order["customer"] for order in needy) == ["dispute-lost", "dispute-open"]
    assert upgraded.shop.sql("default", "SELECT * FROM shop_delivery WHERE status = 'dead'") == []
    upgraded.shop.command("audit")
    assert "Traceback" not in upgraded.shop.log("web") + upgraded.shop.log("worker")


def operators_are_still_called(upgraded):
    statuses = "SELECT status FROM payments_dispute ORDER BY status"
    eventually(lambda: upgraded.shop.sql("payments", statuses) == [("lost",), ("open",), ("won",)])
    assert upgraded.api("payments", "dispute-won")["status"] == "charged"
    for name, words in FLAGGED.items():
        assert upgraded.api("orders", name)["needs_attention"], name
        assert words in upgraded.page(upgraded.admin_url(name), by="ann").text, name
    assert {upgraded.api("shipments", name)["status"] for name in HELD} == {"on_hold"}


def buyers_pay(upgraded):
    """One of them sends again the checkout that the earlier release drew."""
    form = upgraded.orders["paying"]["form"]
    upgraded.browser("paying").post(f"{upgraded.shop.url}/checkout/", form).raise_for_status()
    assert len(upgraded.shop.get("/api/orders/?email=paying@example.com").json()["results"]) == 1
    for name in ("paying", "unpaid", "authenticating"):
        upgraded.submit(f"/sandbox/{upgraded.api('payments', name)['reference']}/", choice="pay")


def operators_finish_refunds(upgraded):
    upgraded.operate("take_over", "failing")
    for name in ("failing", "taken-over", "return-taken-over"):
        upgraded.operate("record", name)
    upgraded.operate("hand_back", "handed-back", unpaid="on")
    for name in ("mended", "return-failing"):
        upgraded.operate("retry", name)


def warehouse_decides(upgraded):
    upgraded.operate("dismiss", "refunded-outside")
    id = upgraded.orders["refunded-outside"]["id"]
    upgraded.submit(f"/admin/shipping/shipment/{id}/do/release/", "ann", reason="It stands.")
    sent = upgraded.shop.request("POST", f"/api/shipments/{id}/dispatch/", {"tracking_number": "T"})
    assert sent.status_code == 200, sent.text
    upgraded.orders["refunded-outside"]["stock"] = [8, 0]
    del upgraded.orders["refunded-outside"]["points"]  # a refund that 0.1.0 stored revokes none


def dead_letters_are_replayed(upgraded):
    ((dead,),) = upgraded.shop.sql("default", "SELECT id FROM shop_delivery WHERE status = 'dead'")
    upgraded.submit(f"/admin/shop/delivery/{dead}/do/replay/", "ann", reason="Up.")
    verify = Webhook(upgraded.notes["webhook_secret"]).verify
    upgraded.settle(
        lambda: (
            upgraded.unsent
            - {
                verify(p.body, p.headers)["id"].replace("-", "")
                for p in list(upgraded.receiver.posts)
            }
        )
    )


def endings(upgraded):
    """How each order's status, money, stock and points differ from what its recorder expected."""
    found = []
    for name, noted in upgraded.orders.items():
        order, level = upgraded.api("orders", name), upgraded.shop.get(f"/api/stock/{name}/").json()
        paid, back = upgraded.at_gateway(name)
        cancelled = noted["status"] == "cancelled"
        refunded = noted.get("refunded", paid * cancelled)
        now = {
            "status": order["status"],
            "stock": [level["available"], level["reserved"]],
            "points": upgraded.shop.get(f"/api/points/{name}/").json().get("balance"),
            "paid": paid,
            "refunded": minor(order["refunded"]),
            "through the gateway": back,
        }
        expected = {key: noted[key] for key in ("status", "stock", "points") if key in noted} | {
            "paid": paid if cancelled else minor(order["total"]),
            "refunded": refunded,
            "through the gateway": refunded - noted.get("by_hand", 0),
        }
        if "labels" in noted:
            expected["labels"] = [{"status": status} for status in noted["labels"]]
            now["labels"] = upgraded.api("shipments", name)["labels"]
        if "erased" in noted:
            expected["erased"], now["erased"] = (
                True,
                name not in order["email"] + str(order["customer"]),
            )
        found += missing(expected, now, name)
    return found
