"""The real SDK, against a double."""

import subprocess
import sys

import pytest
from django.test import Client

from catalog.models import Product
from orders.cancelling import cancel
from shipping import carriers
from shipping import contract as shipping
from shipping.easypost.checks import easypost_is_configured
from shop.models import Alert
from tests.shipping.easypost_double import Refusal, signed, tracker_event
from tests.shipping.warehouse import buy_label, correct, dispatch, later, shipment, statuses
from tests.support.receivers import Trickler

pytestmark = pytest.mark.embedded


def post(body, headers=None):
    headers = signed(body) if headers is None else headers
    return Client().post("/shipping/easypost/webhook/", body, "application/json", headers=headers)


def scan(label, status):
    assert post(tracker_event(label["tracking_number"], status)).status_code == 204


def alerts():
    return list(Alert.objects.values_list("message", flat=True))


def test_the_cheapest_rate_is_bought_for_the_lines_weight(world, api, order, easypost):
    product = Product.objects.get(sku="A")
    product.weight_grams, product.active = 1000, False
    product.save()
    label = buy_label(world, api, order)

    (sold,) = easypost.sold
    assert (label["service"], label["price"]) == ("USPS Priority", "9.80 USD")
    assert label["tracking_number"] == sold["tracking_code"]
    assert label["url"] == sold["postage_label"]["label_url"]
    # Two of A, one of B at the default weight, and the box: 2,650 g.
    assert sold["parcel"] == {"length": 11.9, "width": 7.9, "height": 4.0, "weight": 93.5}
    assert sold["to_address"] == {
        "name": "A Buyer",
        "street1": "1 Main St",
        "city": "Austin",
        "state": "TX",
        "zip": "78701",
        "country": "US",
    }
    assert easypost.calls == ["create", "buy"]


@pytest.mark.parametrize(
    ("services", "outcome"),
    [
        ({"": "ups"}, "UPS Ground"),
        ({"": "Express"}, "USPS Express"),
        ({"": "UPS", "fast": "USPS:Express"}, "USPS Express"),
        ({"slow": "UPS"}, "USPS Priority"),
        ({"": "FedEx"}, "no rate for FedEx. It offers UPS:Ground"),
    ],
)
def test_a_configured_service_is_bought_or_none(world, api, easypost, settings, services, outcome):
    settings.SHOP_EASYPOST_SERVICES = services
    api.put("/api/shipping-methods/fast/", {"name": "Fast", "price": "5", "countries": ["US"]})
    label = buy_label(world, api, world.buy({"A": 1}))

    assert outcome in label["service"] + label["detail"]


@pytest.mark.parametrize(
    ("call", "fault", "calls"),
    [
        ("create", "lose reply", "create create buy"),
        ("buy", "lose request", "create buy read buy"),
        ("buy", "lose reply", "create buy read"),
        ("buy", Refusal(500, "INTERNAL_SERVER_ERROR"), "create buy read buy"),
        ("buy", Refusal(429, "RATE_LIMITED"), "create buy read buy"),
        ("buy", Refusal(422, "SHIPMENT.PURCHASE.IN_PROGRESS"), "create buy read buy"),
    ],
)
def test_a_doubt_is_settled_by_reading(world, api, order, easypost, call, fault, calls):
    easypost.faults[call].append(fault)
    buy_label(world, api, order)
    world.advance(5)

    assert (statuses(order), len(easypost.sold), easypost.calls) == (["ready"], 1, calls.split())


def test_an_unknown_way_of_saying_bought_already_is_not_a_refusal(world, api, order, easypost):
    buy_label(world, api, order)
    (sold,) = easypost.sold
    easypost.faults["buy"].append(Refusal(422, "SOMETHING.ELSE"))

    assert carriers.seller("easypost").buy(sold["id"], "").tracking_number == sold["tracking_code"]


@pytest.mark.parametrize(
    ("trouble", "says"),
    [
        (lambda e, s: e.faults["buy"].append(Refusal(402, "PAYMENT", "No funds.")), "No funds."),
        (lambda e, s: setattr(e, "rates", []), "no rate for this parcel. Too large."),
        (lambda e, s: setattr(s, "SHOP_SENDER", {}), "from_address is incomplete"),
        (lambda e, s: setattr(s, "SHOP_EASYPOST_API_KEY", "old"), "no longer active"),
    ],
)
def test_a_refusal_is_shown_and_buys_nothing(world, api, order, easypost, settings, trouble, says):
    trouble(easypost, settings)
    carriers.named.cache_clear()
    label = buy_label(world, api, order)

    assert (label["status"], says in label["detail"], easypost.sold) == ("failed", True, [])


def test_a_purchase_that_lands_after_the_cancellation_is_voided(world, api, order, easypost):
    easypost.faults["buy"].append("lose request")
    buy_label(world, api, order)
    cancel(order, actor="tests")
    world.advance(120)
    assert (world.kept(order), statuses(order)) == ((3000, 3000), ["voiding"])

    ((id, quoted),) = easypost.shipments.items()
    easypost.buy(id, {"rate": quoted["rates"][0]})
    world.advance(400)
    assert (statuses(order), quoted["refund_status"]) == (["voided"], "submitted")


def test_a_void_whose_reply_is_lost_is_not_asked_for_twice(world, api, order, easypost):
    buy_label(world, api, order)
    easypost.faults["refund"].append("lose reply")
    cancel(order, actor="tests")
    world.advance(5)

    assert (statuses(order), easypost.calls.count("refund")) == (["voided"], 1)


@pytest.mark.parametrize(("refusals", "refunded"), [(1, "submitted"), (99, None)])
def test_a_refused_void_is_tried_for_an_hour(world, api, order, easypost, refusals, refunded):
    buy_label(world, api, order)
    easypost.faults["refund"].extend([Refusal(422, "SHIPMENT.REFUND.UNAVAILABLE")] * refusals)
    cancel(order, actor="tests")
    world.advance(5000)

    assert (statuses(order), easypost.sold[0]["refund_status"]) == (["voided"], refunded)
    assert ["could not be voided" in each for each in alerts()] == [True] * (not refunded)


def test_a_reply_that_trickles_ends_at_the_deadline(easypost, settings):
    with Trickler(b"HTTP/1.1 200 OK\r\nContent-Length: 999999\r\n\r\n") as slow:
        settings.SHOP_EASYPOST_API_BASE, settings.SHOP_CARRIER_TIMEOUT_SECONDS = slow.url, 0.3
        with pytest.raises(shipping.CarrierError):
            carriers.seller("easypost").read("shp_1")


def test_tracking_marks_one_parcel_delivered_and_never_goes_back(world, api, order, easypost):
    label = buy_label(world, api, order, A=2)
    dispatch(api, order, label["tracking_number"])
    dispatch(api, order, "T2")
    for status in ("pre_transit", "delivered", "delivered", "in_transit", "failure"):
        scan(label, status)
    scan({"tracking_number": "another shop's"}, "delivered")

    assert [bool(parcel.delivered_at) for parcel in shipment(order).parcels] == [True, False]
    assert (world.events(order).count("shipment.delivered"), alerts()) == (1, [])


def test_a_parcel_that_the_carrier_has_scanned_has_left(world, api, order, easypost):
    label = buy_label(world, api, order)
    scan(label, "pre_transit")
    assert shipment(order).status == "ready"
    scan(label, "in_transit")

    assert (shipment(order).status, later(world), world.stock("B")) == ("dispatched", [], (9, 0))


@pytest.mark.parametrize(
    ("before", "status", "says"),
    [
        (lambda api, o: correct(api, o, line1="2 Side St"), "in_transit", "label was withdrawn"),
        (lambda api, o: shipping.hold(o.id, actor="a", reason="r"), "in_transit", "is on hold"),
        (lambda api, o: None, "return_to_sender", "could not be delivered"),
    ],
)
def test_a_scan_that_is_bad_news_alerts_once(world, api, order, easypost, before, status, says):
    label = buy_label(world, api, order)
    before(api, order)
    for _ in range(2):
        scan(label, status)

    assert [says in each for each in alerts()] == [True]


def test_a_webhook_needs_its_signature_and_an_event(api, order, easypost, settings):
    dispatch(api, order)
    body = tracker_event("T1", "delivered")
    for headers in ({}, signed(body, "other"), signed(body + b" "), {"X-Hmac-Signature": "é"}):
        assert post(body, headers).status_code == 400
    for garbage in (b"", b"\xff", b"[]", b'{"description": "tracker.updated", "result": 1}'):
        assert post(garbage).status_code == 400
    assert post(b'{"description": "batch.created"}').status_code == 204
    settings.SHOP_EASYPOST_WEBHOOK_SECRET = ""

    assert (post(body, signed(body, "")).status_code, shipment(order).status) == (404, "dispatched")


def test_missing_settings_are_named_at_start_up(easypost, settings):
    assert easypost_is_configured() == []
    settings.SHOP_EASYPOST_API_KEY, settings.SHOP_SENDER = "", {}

    assert [each.id for each in easypost_is_configured()] == ["shipping.E001", "shipping.W001"]


def test_a_shop_that_does_not_use_the_sdk_never_loads_it():
    load = "import django, sys; django.setup(); import shop.urls; print('easypost' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", load], text=True) == "False\n"
