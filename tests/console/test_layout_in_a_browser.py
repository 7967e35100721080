"""With long text in them, no page hides a column or a button, on a laptop or on a phone."""

import pytest
from django.contrib import admin
from django.urls import reverse
from playwright.sync_api import expect

from catalog.models import ShippingMethod
from inventory import levels
from orders.models import Seller
from payments.models import Refund
from shop.models import Alert, Delivery, WebhookEndpoint
from tests.shipping import warehouse
from tests.support.browser import enter
from tests.support.returns import make_return

pytestmark = pytest.mark.embedded

LONG = "Wolfeschlegelsteinhausenbergerdorff" * 2
OUT_OF_VIEW = """() => [...document.querySelectorAll("#content :is(td, th, dd, .button, h1, h2)")]
    .filter((each) => !each.closest(".visually-hidden"))
    .filter((each) => each.getBoundingClientRect().right > 1 + Math.min(innerWidth,
        each.closest(".results, .card")?.getBoundingClientRect().right ?? Infinity))
    .map((each) => each.className || each.textContent.slice(0, 40))"""


@pytest.fixture
def busy(world, api, receiver, stuck):
    """Its orders."""
    world.add_product(sku := "S" * 60, price=999_999, stock=9, name=LONG)
    Seller.objects.create(name=LONG, address=stuck.address)
    ShippingMethod.objects.create(code="post", name=LONG, price=500, countries=["US"])
    WebhookEndpoint.objects.create(url=f"{receiver.url}/{LONG}", description=LONG)
    receiver.answer_with(500)
    who = {"email": f"{LONG[:60]}@example.com", "address": {"name": LONG, "city": LONG}}
    _, sent = (world.buy({sku: 2}, customer=LONG, **who) for _ in range(2))
    warehouse.buy_label(world, api, sent, **{sku: 1})
    warehouse.dispatch(api, sent, LONG, **{sku: 1})
    world.run()
    make_return(world.fresh(sent), actor=LONG, restock={sku: 1})
    world.run()
    levels.adjust(sku, 1, actor=LONG, reason=LONG * 5, key="1")
    Delivery.objects.filter(status="pending").update(error=LONG * 30)
    Refund.objects.update(detail=LONG * 3, actor=LONG)
    Alert.about("test", [LONG * 5])
    return [stuck, sent]


def lists():
    for model in admin.site._registry:
        yield reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")


def test_every_column_and_button_is_in_view(tab, busy):
    hidden = {}
    records = [f"orders/order/{order.pk}" for order in busy] + [f"shipping/shipment/{busy[1].id}"]
    for url in ["/admin/", *lists(), *(f"/admin/{record}/change/" for record in records)]:
        assert tab.goto(url).ok, url
        for width in (1280, 375):
            tab.set_viewport_size({"width": width, "height": 800})
            if found := tab.evaluate(OUT_OF_VIEW):
                hidden[url, width] = sorted(set(found))

    assert hidden == {}


@pytest.mark.parametrize("width", [1280, 375])
def test_the_queue_is_worked_by_keyboard(tab, world, width):
    order = world.buy()
    tab.set_viewport_size({"width": width, "height": 800})
    tab.goto("/admin/shipping/shipment/")
    tab.locator("#result_list tbody input").focus()
    for _ in range(6):
        tab.keyboard.press("Tab")
        if tab.locator(":focus").inner_text() == "Dispatch":
            break
    expect(tab.locator(":focus")).to_be_in_viewport(ratio=1)
    enter(tab)
    tab.get_by_label("Tracking number").fill("T1")
    enter(tab)
    tab.locator(".messagelist .success").wait_for()

    assert warehouse.shipment(order).status == "dispatched"
