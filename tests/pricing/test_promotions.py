"""Coupons, points, shipping and tax, from the API to the charge."""

from datetime import timedelta

import pytest
from django.utils import timezone

from catalog.models import TaxRate
from payments.sandbox.models import SandboxPayment
from promotions import points
from promotions.models import Account, Coupon
from shipping import contract as shipping
from tests.support.world import body


def balance(customer="C001"):
    return Account.objects.get(customer=customer).balance


def test_the_quote_the_order_and_the_charge_agree(world, api):
    world.add_product("BOOK", price=1999, stock=5)
    assert api.put("/api/coupons/quarter/", {"percent_off": 25}).status_code == 201
    request = body({"BOOK": 1}, coupon="  Quarter ")

    assert api.post("/api/quotes/", request).data["total"] == "14.99"
    assert world.stock("BOOK") == (5, 0)
    order = world.buy({"BOOK": 1}, coupon="  Quarter ", expected_total="14.99")
    assert (order.status, order.coupon, world.kept(order)) == ("confirmed", "QUARTER", (1499, 0))
    assert world.findings() == []


def test_a_coupon_worth_the_whole_order_never_reaches_the_gateway(world):
    Coupon.objects.create(code="ALL", amount_off=99_000)
    order = world.buy({"CABLE": 1}, coupon="all")

    assert (order.status, order.total) == ("confirmed", 0)
    assert not SandboxPayment.objects.exists()


def test_a_single_use_coupon_gives_one_discount_and_nobody_pays_full_price(world):
    Coupon.objects.create(code="ONE", amount_off=1000, max_uses=1)
    orders = [world.place({"CABLE": 1}, coupon="ONE") for _ in range(10)]
    world.run()

    assert [world.fresh(order).reason_code for order in orders] == ["", *["coupon_refused"] * 9]
    assert [world.kept(order)[0] for order in orders] == [24_000, *[0] * 9]
    assert world.findings() == []


def test_a_use_and_points_come_back_when_the_card_fails(world):
    Coupon.objects.create(code="ONE", amount_off=1000, max_uses=1)
    points.adjust("C001", 500, actor="tests", reason="Welcome")
    declined = world.buy({"CABLE": 1}, coupon="ONE", points=500, payment_method="pm_declined")
    assert (declined.reason_code, balance()) == ("payment_declined", 500)

    order = world.buy({"CABLE": 1}, coupon="ONE", points=500)
    assert (order.status, order.total, balance()) == ("confirmed", 23_500, 0)
    assert world.buy({"CABLE": 1}, points=1).reason_code == "points_refused"
    assert world.findings() == []


def test_a_customer_is_known_by_id_and_by_email(world):
    Coupon.objects.create(code="ONCE", amount_off=100, max_uses_per_customer=1)
    buyers = [("C1", "a@example.com"), ("C1", "b@example.com"), ("", "A@Example.com")]
    orders = [world.place({"CABLE": 1}, coupon="ONCE", customer=c, email=e) for c, e in buyers[:2]]
    world.run()
    orders.append(world.buy({"CABLE": 1}, coupon="ONCE", customer="", email=buyers[2][1]))
    orders.append(world.buy({"CABLE": 1}, coupon="ONCE", customer="", email="c@example.com"))

    statuses = [world.fresh(order).status for order in orders]
    assert statuses == ["confirmed", "cancelled", "cancelled", "confirmed"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"code": "OTHER"}, "no such coupon"),
        ({"active": False}, "no such coupon"),
        ({"valid_until": timezone.now() - timedelta(days=1)}, "expired"),
        ({"valid_from": timezone.now() + timedelta(days=1)}, "not valid yet"),
        ({"minimum_order": 25_001}, "at least 250.01 USD"),
    ],
)
def test_an_inapplicable_coupon_is_a_bad_request(api, fields, message):
    Coupon.objects.create(**{"code": "X", "amount_off": 1} | fields)
    reply = api.post("/api/orders/", body({"CABLE": 1}, coupon="x"))

    assert (reply.status_code, reply.data["errors"][0]["field"]) == (400, "coupon")
    assert message in reply.data["detail"]


def test_changing_a_coupon_keeps_its_uses(world, api):
    api.put("/api/coupons/X/", {"percent_off": "10", "max_uses": 5})
    world.buy({"CABLE": 1}, coupon="X")

    changed = api.put("/api/coupons/x/", {"amount_off": "5.00"}).data
    assert (changed["percent_off"], changed["max_uses"], changed["uses"]) == (None, 5, 1)
    assert api.put("/api/coupons/X/", {"max_uses": 0}).status_code == 409
    assert api.put("/api/coupons/Y/", {"max_uses": 1}).status_code == 400
    assert api.put("/api/coupons/X/", {"percent_off": 1, "amount_off": 1}).status_code == 400


def test_points_are_earned_once_on_dispatch(world, api):
    order = world.buy({"CABLE": 1})
    assert api.get("/api/points/C001/").data["balance"] == 0
    shipping.dispatch(order.id, tracking_number="T", actor="tests")
    world.run()
    shipping.deliver(order.id)
    world.run()

    assert api.get("/api/points/C001/").data["balance"] == 250


def test_points_are_granted_once_a_key_and_need_a_customer(api):
    grant = {"change": 40, "reason": "Sorry"}
    replies = [
        api.post("/api/points/C9/adjustments/", grant, HTTP_IDEMPOTENCY_KEY="k") for _ in "12"
    ]

    assert [(r.status_code, r.data["balance"]) for r in replies] == [(201, 40), (200, 40)]
    assert api.post("/api/points/C9/adjustments/", grant | {"change": -41}).status_code == 409
    assert api.post("/api/orders/", body(points=1, customer=None)).status_code == 400


def test_an_order_without_a_coupon_or_points_runs_no_extra_step(world):
    assert world.buy().steps == ["reserve_stock", "charge", "create_shipment", "confirm"]


def test_stripe_gets_a_total_that_it_can_charge_in_three_decimals(world, api, settings):
    settings.SHOP_CURRENCY, settings.SHOP_PAYMENTS = "KWD", "stripe"
    world.add_product("TEA", price=1990, stock=1)
    api.put("/api/shipping-methods/post/", {"name": "Post", "price": "0", "countries": ["US"]})
    Coupon.objects.create(code="Q", percent_off=25)
    TaxRate.objects.create(country="US", percent="5")
    quote = api.post("/api/quotes/", body({"TEA": 1}, coupon="Q", points=19)).data

    shown = [quote[name] for name in ("discount", "points", "tax", "total")]
    assert shown == ["0.510", 10, "0.070", "1.550"]


def test_shipping_and_the_regions_tax_reach_the_charge(world, api):
    method = {"name": "Post", "price": "4.90", "countries": ["us"]}
    assert api.put("/api/shipping-methods/post/", method).data["countries"] == ["US"]
    TaxRate.objects.create(country="US", percent="5", on_shipping=False)
    TaxRate.objects.create(country="US", region="TX", percent="8.25")

    texas = world.buy({"CABLE": 1}, address={"region": "texas"})
    assert (texas.shipping, texas.tax, world.kept(texas)[0]) == (490, 2103, 27_593)
    assert world.buy({"CABLE": 1}, address={"region": "NY", "postal_code": "10001"}).tax == 1250
    abroad = api.post("/api/orders/", body(address={"country": "FR", "postal_code": "75001"}))
    assert abroad.data["errors"][0]["field"] == "address.country"


@pytest.mark.parametrize(
    ("currency", "price", "too_fine", "total"),
    [("JPY", "1999", "1999.5", "1499"), ("KWD", "1.999", "1.9995", "1.499")],
)
def test_money_has_its_currencys_decimals(world, api, settings, currency, price, too_fine, total):
    settings.SHOP_CURRENCY = currency
    assert api.put("/api/products/TEA/", {"name": "Tea", "price": too_fine}).status_code == 400
    assert api.put("/api/products/TEA/", {"name": "Tea", "price": price}).data["price"] == price
    api.put("/api/stock/TEA/", {"on_hand": 1})
    api.put("/api/coupons/Q/", {"percent_off": 25})
    order = world.buy({"TEA": 1}, coupon="Q")

    settings.SHOP_CURRENCY = "USD"  # an order keeps the currency that it was placed in
    shown = api.get(f"/api/orders/{order.id}/").data
    assert (shown["total"], shown["items"][0]["unit_price"]) == (total, price)
    assert api.get(f"/api/payments/{order.id}/").data["amount"] == total
    assert world.kept(order) == (1499, 0)
