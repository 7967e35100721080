"""Things go by the names that people know, and are linked both ways."""

import re
from datetime import UTC, datetime

import pytest
from django.utils.html import strip_tags

from catalog.models import ShippingMethod
from orders.models import AuditRun
from payments.models import Payment, Refund
from promotions import points
from promotions.models import Coupon
from shipping.models import Shipment
from shop.models import Alert, Delivery, WebhookEndpoint
from tests.console.test_scheduled_audit import run_audit
from tests.support.faults import databases_down, statements

LEDGERS = [
    "payments/payment",
    "payments/refund",
    "inventory/movement",
    "inventory/reservation",
    "promotions/redemption",
    "promotions/pointsentry",
    "shop/delivery",
]


@pytest.fixture
def cancelled(world, ann):
    """Two orders, each with a row in every ledger."""

    Coupon.objects.create(code="FIVE", percent_off=5)
    points.adjust("c1", 100, actor="tests", reason="", key="k")
    orders = [world.buy({"MOUSE": 1}, coupon="FIVE", customer="c1", points=5) for _ in range(2)]
    for order in orders:
        ann.do("cancel", order)
    world.run()
    return orders


def test_every_ledger_shows_finds_and_links_an_order_by_its_number(ann, cancelled):
    order = cancelled[0]
    link = f'<a href="/admin/orders/order/{order.number}/change/">{order.number}</a>'
    own_page = ann.page(order).text
    for ledger in LEDGERS:
        url = f"/admin/{ledger}/"
        for term in (order.number, f"#{order.number}", order.id):
            assert {row.order_id for row in ann.listed(url, q=term)} == {order.id}, ledger
        page = ann.get(url).text
        assert link in page, ledger
        assert order.id.hex[-8:] not in strip_tags(page), ledger
        assert f'href="{url}?q={order.number}"' in own_page, ledger


def test_a_page_of_a_ledger_asks_for_its_numbers_once(ann, cancelled):
    for ledger in LEDGERS:
        with statements() as seen:
            ann.get(f"/admin/{ledger}/")
        assert sum('"orders_order"' in sql for _, sql in seen) == 1, ledger


def test_a_payment_and_a_delivery_are_headed_by_the_number(ann, cancelled):
    order = cancelled[0]
    delivery = Delivery.objects.filter(order_id=order.id).first()
    for row in (f"payments/payment/{order.id}", f"shop/delivery/{delivery.pk}"):
        assert f"of order {order.number}</h2>" in ann.get(f"/admin/{row}/change/").text


def test_ledgers_open_while_orders_is_down(ann, cancelled):
    with databases_down("orders"):
        assert cancelled[0].id.hex[-8:] in ann.get("/admin/payments/payment/").text
        assert "numbers were not searched" in ann.get("/admin/payments/payment/?q=1").text


def test_a_link_is_only_for_those_who_may_follow_it(staff, cancelled):
    page = staff("bea", "view_movement").get("/admin/inventory/movement/").text

    assert f'field-order">{cancelled[0].number}<' in page
    assert "/admin/orders/order/" not in page


def test_a_finding_names_its_order_and_is_found_by_it(world, ann):
    sound, order = world.buy(), world.buy()
    Shipment.objects.filter(pk=order.id).delete()
    run_audit()
    run, runs = AuditRun.objects.get(), "/admin/orders/auditrun/"

    text = f"Order {order.number}: is confirmed, but has no shipment"
    assert f'/{order.number}/change/">{text}</a>' in ann.get(f"{runs}{run.pk}/change/").text
    assert Alert.objects.filter(message=text).exists()
    assert (ann.listed(runs, q=order.number), ann.listed(runs, q=sound.number)) == ([run], [])


def test_an_endpoint_goes_by_its_description_and_host(world, ann, receiver):
    endpoint = WebhookEndpoint.objects.create(url=receiver.url, description="Our ERP")
    world.buy()
    page = ann.get("/admin/shop/delivery/").text

    assert f'{endpoint.pk}/change/">Our ERP (Webhook endpoint at 127.0.0.1' in page
    assert str(endpoint.pk) not in strip_tags(page)
    buttons = dict(ann.get(f"/admin/shop/webhookendpoint/{endpoint.pk}/change/").context["buttons"])
    assert {each.subscriber for each in ann.listed(buttons["Deliveries"])} == {
        f"webhook:{endpoint.pk}"
    }


def test_a_shipping_method_goes_by_its_name(world, ann):
    ShippingMethod.objects.create(code="x2", name="Pony Express", price=100, countries=["US"])
    order, shipments = world.buy(), "/admin/shipping/shipment/"

    for page in (ann.page(order), ann.get(shipments), ann.get(f"{shipments}{order.id}/change/")):
        assert "Pony Express" in page.text
        assert not re.search(r"\bx2\b", strip_tags(page.text))


@pytest.mark.parametrize("model", [Payment, Refund])
def test_money_is_filtered_by_days_in_the_shops_zone(ann, cancelled, settings, model):
    settings.TIME_ZONE = "America/Chicago"
    early, late = model.objects.order_by("pk")
    for row, minute in [(early, (5, 59)), (late, (6, 0))]:
        model.objects.filter(pk=row.pk).update(created_at=datetime(2020, 2, 1, *minute, tzinfo=UTC))
    url = f"/admin/payments/{model._meta.model_name}/"

    assert ann.listed(f"{url}?from=2020-01-01&to=2020-01-31") == [early]
    assert ann.listed(f"{url}?from=2020-02-01&to=") == [late]
    assert ann.listed(f"{url}?from=2020-02-02") == []
    for day in ("31.1.2020", "9999-12-31"):
        assert ann.get(url, {"to": day}).url.endswith("?e=1")


def test_a_list_offers_to_show_all_only_when_it_does_not(world, ann):
    world.buy()

    assert "Show all" not in ann.get("/admin/payments/payment/").text
    assert "Show all" in ann.get("/admin/payments/payment/?q=none").text
    assert "Show all" in ann.get("/admin/inventory/stock/?tracked__exact=0").text
