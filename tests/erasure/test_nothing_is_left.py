"""A buyer uses everything that the shop has, and is erased. Then every column is searched.

A feature that stores something about a buyer belongs in `live`.
"""

import csv
from dataclasses import fields

import pytest
from django.contrib import admin
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from orders.api.invoices import SellerDetail
from orders.checkout import requests as checkout
from orders.models import Erasure, Invoice, Order, Page
from orders.placing import Purchase
from promotions.models import Coupon
from shipping.carriers import CarrierRefusal
from shipping.sandbox.carrier import SandboxCarrier
from shop.delivery import dead_letters
from shop.mail import alerts
from shop.models import Delivery, WebhookEndpoint
from tests.admin.staff import send
from tests.console.test_disputes import bank
from tests.shipping import warehouse
from tests.support.returns import ask_to_return
from tests.support.traces import ON_INVOICES, traces
from tests.support.world import body

EMAIL = "Zenobia.Q@Example.org"
HOME = {
    "name": "Zenobia Quillfeäther",
    "line1": "77 Wombat Crescent",
    "line2": "Flat Yonder",
    "city": "Pflugerville",
    "region": "TX",
    "postal_code": "78660-4321",
    "country": "US",
}
OFFICE = HOME | {"name": "Quillfeäther Ltd", "line1": "9 Ledger Lane", "line2": ""}
GIVEN = {
    "email": EMAIL,
    "customer": "crm-zq-1",
    "address": HOME,
    "billing_address": OFFICE,
    "tax_id": "US-ZQ-998877",
    "phone": "+15125550142",
    "reference": "PO-ZQ-31",
    "metadata": {"gift_note": "For Aunt Hesper"},
    "return_url": "https://front.example/thanks?who=zenobia",
    "gateway_customer": "cus_ZQ77",
    "payment_method": "pm_ok",
}
IMPERSONAL = {"items", "shipping_method", "coupon", "points", "expected_total", "terms_version"}
DETAILS = [
    *("zenobia", "quillfe", "wombat", "yonder", "pflugerville", "78660-4321", "ledger lane"),
    *("crm-zq", "ZQ-998877", "5125550142", "PO-ZQ", "hesper", "cus_ZQ77", "numbat", "ward nine"),
]
CHATTY = "Zenobia is in Ward Nine, so ring Hesper."  # says more than any order does


def test_the_buyer_gives_everything_that_an_order_takes():
    assert {field.name for field in fields(Purchase)} == {*GIVEN, *IMPERSONAL}


@pytest.fixture
def live(world, api, ann, staff, shopper, receiver, monkeypatch):
    """Returns the browser that they shopped with."""

    def do(url, row=None, **typed):
        reply = send(ann, reverse(f"admin:{url}", args=[row] if row else []), **typed)
        assert reply.status_code == 302, reply.context["form"].errors
        world.run()

    def order_by_api(key, items, **more):
        reply = api.post("/api/orders/", body(items, **GIVEN | more), HTTP_IDEMPOTENCY_KEY=key)
        assert reply.status_code == 201, reply.text
        world.run()
        return Order.objects.get(id=reply.json()["id"])

    def refuse(carrier, consignment):
        raise CarrierRefusal("77 WOMBAT CRES is not on our map.")

    staff("watcher", "retry_order", email="watcher@example.com")
    api.put("/api/seller/", SellerDetail.example)
    WebhookEndpoint.objects.create(url=receiver.url)
    Page.objects.create(slug="terms", kind="terms", title="Terms", body="Be nice.")
    Coupon.objects.create(code="ONCE", percent_off=10, max_uses_per_customer=1)
    do("promotions_account_adjust_any", customer="crm-zq-1", change=500, reason=CHATTY)
    do("promotions_account_adjust", "crm-zq-1", change=5, reason=CHATTY)
    do("promotions_account_adjust_any", customer="friend", change=5, reason=f"Brought {EMAIL}")
    do("inventory_stock_adjust", "LAMP", change=-1, reason=f"A gift for {HOME['name']}")

    # An order that is held, readdressed, labelled, sent in two parcels, returned and disputed.
    old = HOME | {"line1": "5 Numbat Row"}
    order = order_by_api(
        f"{EMAIL}-1", {"MOUSE": 2, "CABLE": 1}, address=old, coupon="ONCE", points=9
    )
    do("shipping_shipment_hold", order.id, reason=CHATTY)
    do("shipping_shipment_release", order.id, reason=CHATTY)
    warehouse.buy_label(world, api, order)
    assert warehouse.correct(api, order, line1=HOME["line1"]).status_code == 200
    world.run()
    with monkeypatch.context() as patch:
        patch.setattr(SandboxCarrier, "open", refuse)
        assert warehouse.buy_label(world, api, order)["status"] == "failed"
    label = warehouse.buy_label(world, api, order, key="zenobia-label", MOUSE=2)
    warehouse.dispatch(api, order, label["tracking_number"])
    warehouse.dispatch(api, order, "T2")
    world.run()
    request = ask_to_return(world.fresh(order), {"CABLE": 1}, reason=CHATTY)
    do("orders_return_reject", request.pk, reason=CHATTY)
    returned = {"items": [{"sku": "MOUSE", "quantity": 1, "restock": True}], "reason": CHATTY}
    reply = api.post(f"/api/orders/{order.id}/returns/", returned, HTTP_IDEMPOTENCY_KEY=EMAIL)
    assert reply.status_code == 201
    for state in ("open", "won"):
        bank(world, order, state, 100)
    checkout.flag([order.id], cause="tests", message=f"Is {HOME['name']} real?")

    # One that is declined, and one that is cancelled and refunded by hand.
    order_by_api("2", {"CABLE": 1}, payment_method="pm_declined")
    stuck = order_by_api("3", {"CABLE": 1}, payment_method="pm_refund_fails")
    do("orders_order_cancel", stuck.pk, reason=CHATTY)
    world.advance(1200, tick=200)
    do("orders_order_take_over", stuck.pk, reason=CHATTY)
    do("orders_order_record", stuck.pk, reason=CHATTY, reference="SEPA Quillfeäther")

    # One from the storefront, whose mail bounces, and a cart.
    browser = shopper()
    browser.buy("CABLE", email=EMAIL.lower(), **HOME)
    warehouse.dispatch(api, Order.objects.latest("pk"), "T3")
    world.run()
    bounced = Delivery.objects.filter(
        pk=Delivery.objects.filter(subscriber="email").latest("pk").pk
    )
    bounced.update(status="dead", error=f"SMTPRecipientsRefused: {EMAIL}")
    dead_letters.discard(bounced, actor="tests", reason=CHATTY)
    browser.add("LAMP")
    browser.check_out(email=EMAIL, **HOME | {"city": ""})
    world.advance(400, tick=100)
    alerts.mail_digest()
    return browser


@pytest.fixture
def books(tmp_path):
    def rows():
        path = tmp_path / "books.csv"
        call_command("export_books", path, "--from", "2000-01-01", "--to", "2999-01-01")
        return [row | {"reference": ""} for row in csv.DictReader(path.read_text().splitlines())]

    return rows


def test_nothing_is_left_but_invoices_and_everything_else_stands(
    world, api, ann, live, books, dispatched, mail_folder
):
    neighbour = dispatched()
    kept = ("number", "status", "total", "tax", "refunded", "address__country", "address__region")
    orders = Order.objects.order_by("pk")
    before = (list(orders.values_list(*kept)), list(Invoice.objects.values()), books())
    theirs = list(orders.exclude(pk=neighbour.pk))
    links = [*(o.page_url for o in theirs), *(i.url for o in theirs for i in o.invoices.all())]
    secrets = [text for o in theirs for text in (o.secret, o.fingerprint, o.network) if text]
    secrets.append(theirs[-1].caller)
    events = [world.events(order) for order in theirs]
    assert [detail for detail in DETAILS if not traces(detail) - ON_INVOICES] == []
    assert {"mail", "default.django_session.session_data"} < traces(*DETAILS)

    send(ann, "/admin/orders/erasure/do/erase/", email=EMAIL.upper(), understood="on")
    world.advance(10)

    assert (Erasure.objects.get().status, Erasure.objects.get().order_count) == ("completed", 4)
    assert traces(*DETAILS, *secrets) == ON_INVOICES
    assert traces(EMAIL, GIVEN["phone"]) == set()
    assert (list(orders.values_list(*kept)), list(Invoice.objects.values()), books()) == before
    assert [world.events(order) for order in theirs] == events
    assert warehouse.later(world) == []
    assert {Client().get(link).status_code for link in links} == {404}
    assert (live.cart, "Order" in live.open("/orders/").html.partition("<main")[2]) == ({}, False)
    assert "mail" in traces(neighbour.email)
    assert world.fresh(neighbour).address["line1"] == "1 Main St"

    # Staff can still refund, and nobody is written to.
    mail = {path: path.read_text() for path in mail_folder.iterdir()}
    refund = {"amount": "1.00", "reason": "Goodwill"}
    reply = api.post(f"/api/orders/{theirs[0].id}/returns/", refund, HTTP_IDEMPOTENCY_KEY="late")
    world.advance(5)
    assert api.get(f"/api/returns/{reply.json()['id']}/").json()["status"] == "completed"
    assert {path: path.read_text() for path in mail_folder.iterdir()} == mail
    assert not Delivery.objects.filter(status__in=["pending", "dead"]).exists()

    for client, url in pages(api, ann, map(world.fresh, theirs)):
        reply = client.get(url)
        shown = b"".join(reply).decode().casefold()
        assert reply.status_code == 200, url
        assert "invoice" in url or not [d for d in DETAILS if d.casefold() in shown], url


def pages(api, ann, orders):
    """Every list and row in the admin, and every way to read these orders."""
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        if ann.get(reverse(f"{name}_changelist")).status_code == 200:
            yield ann, reverse(f"{name}_changelist")
        if model._meta.app_label in ("orders", "shipping", "payments", "promotions"):
            for pk in model.objects.values_list("pk", flat=True):
                yield ann, reverse(f"{name}_change", args=[admin.utils.quote(pk)])
    yield ann, "/admin/"
    yield ann, "/admin/orders/order/export/?first=2000-01-01&last=2999-01-01"
    yield from ((api, f"/api/{name}/") for name in ("orders", "returns", "shipments", "events"))
    for order in orders:
        yield Client(), order.page_url
        yield from ((api, f"/api/orders/{order.id}/{rest}") for rest in ("", "timeline/"))
        yield api, f"/api/payments/{order.id}/"
        yield from ((ann, invoice.url) for invoice in order.invoices.all())
