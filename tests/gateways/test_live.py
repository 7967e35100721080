"""A real shop in its own process, Chromium, and the double in Stripe's place."""

import pytest
import requests
from playwright.sync_api import expect

from tests.gateways.double import Double
from tests.gateways.double.pages import DECLINED_CARD, GOOD_CARD
from tests.gateways.support import CHALLENGED, GOOD, WEBHOOK
from tests.support.browser import follow, new_context, press
from tests.support.live import LiveShop
from tests.support.servers import eventually
from tests.support.world import body

pytestmark = pytest.mark.embedded

DETAILS = {
    "Email": "ada@example.com",
    "Full name": "Ada Lovelace",
    "Address": "1 Main St",
    "City": "Austin",
    "State or region": "TX",
    "Postal code": "78701",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    directory = tmp_path_factory.mktemp("stripe")
    with (
        Double() as double,
        LiveShop(directory, no_proxy="127.0.0.1", **double.settings) as shop,
    ):
        shop.start().double = double
        method = {"name": "Post", "price": "5.00", "countries": ["US"]}
        shop.request("PUT", "/api/shipping-methods/post/", method).raise_for_status()
        shop.add_product("BOOK", price="19.99", stock=10)
        yield shop


@pytest.fixture
def page(shop, chromium):
    with new_context(chromium, base_url=shop.url) as context:
        yield context.new_page()


def sees(locator):
    expect(locator).to_be_visible()


def go_to_stripe(page):
    """On a slow machine the order's page comes first, with a link."""
    hosted, link = page.get_by_label("Card number"), page.get_by_role("link", name="Pay $")
    sees(hosted.or_(link))
    if link.is_visible():
        follow(link)
    sees(hosted)


def try_card(page, number):
    page.get_by_label("Card number").fill(number)
    press(page, "Pay")


def test_a_buyer_goes_back_is_declined_and_then_pays_on_the_hosted_page(shop, page):
    page.goto("/products/BOOK/")
    press(page, "Add to cart")
    press(page, "Checkout", exact=True)
    page.get_by_label("Country").select_option("US")
    for label, text in DETAILS.items():
        page.get_by_label(label, exact=True).fill(text)
    expect(page.locator("#total")).to_have_text("$24.99")
    press(page, "Continue to payment")
    go_to_stripe(page)
    assert page.url.startswith(shop.double.url)

    press(page, "Back", "link")
    go_to_stripe(page)
    try_card(page, DECLINED_CARD)
    sees(page.get_by_text("Your card was declined."))
    try_card(page, GOOD_CARD)

    sees(page.get_by_role("heading", name="Order confirmed"))
    order_id = page.url.removeprefix(f"{shop.url}/orders/").partition("/")[0]
    assert shop.double.kept(order_id) == (2499, 0)
    assert "everything agrees" in shop.command("audit").stdout


def test_a_buyer_passes_3d_secure_and_a_later_dispute_reaches_the_operator(shop, page):
    placed = shop.request("POST", "/api/orders/", body({"BOOK": 1}, payment_method=CHALLENGED))
    path = f"/api/orders/{placed.json()['id']}/"
    page.goto(eventually(lambda: shop.get(path).json()["action_url"]))
    press(page, "Complete")
    sees(page.get_by_role("heading", name="Order confirmed"))

    shop.double.account.dispute(shop.double.charges(placed.json()["id"])[0]["id"])
    with requests.Session() as stripe:
        stripe.trust_env = False
        for event, signature in shop.double.webhooks():
            signed = {"Stripe-Signature": signature, "Content-Type": "application/json"}
            assert stripe.post(shop.url + WEBHOOK, event, headers=signed).status_code == 204

    assert eventually(lambda: shop.get(path).json()["needs_attention"])


def test_more_orders_than_threads_are_each_charged_once_by_a_slow_stripe(shop, monkeypatch):
    monkeypatch.setattr(shop.double, "latency_seconds", 0.7)  # longer than a cohort waits
    shop.add_product("PEN", price="1.00", stock=40)
    purchase = body({"PEN": 1}, payment_method=GOOD)
    ids = [shop.request("POST", "/api/orders/", purchase).json()["id"] for _ in range(40)]

    assert {shop.settled(id)["status"] for id in ids} == {"confirmed"}
    assert {shop.double.kept(id) for id in ids} == {(600, 0)}
