"""A real shop in Chromium, used as buyers use it."""

from uuid import uuid4

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import enter, follow, new_context, next_page, press
from tests.support.live import LiveShop
from tests.support.servers import eventually

pytestmark = pytest.mark.embedded

DETAILS = {
    "Full name": "Ада Лавлейс",
    "Address": "1 Main St",
    "City": "Austin",
    "State or region": "texas",
    "Postal code": " 78701",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with LiveShop(tmp_path_factory.mktemp("storefront"), SHOP_UNPAID_CHECKOUTS="50") as shop:
        shop.start()
        for code, price in [("post", "5.00"), ("express", "20.00")]:
            method = {"name": code.title(), "price": price, "countries": ["GB", "US"]}
            shop.request("PUT", f"/api/shipping-methods/{code}/", method).raise_for_status()
        yield shop


class Buyer:
    """Has a product to itself: two in stock, at 100.00."""

    def __init__(self, shop, page):
        self.shop, self.page, self.sku = shop, page, f"item-{uuid4().hex[:8]}"
        self.email = f"{self.sku}@example.com"
        shop.add_product(self.sku, price="100.00", stock=2)

    def press(self, name, role="button"):
        press(self.page, name, role, exact=True)

    def sees(self, heading):
        expect(self.page.get_by_role("heading", name=heading)).to_be_visible()

    def fill_in(self):
        self.page.goto(f"/products/{self.sku}/")
        self.press("Add to cart")
        self.press("Checkout")
        self.page.get_by_label("Country").select_option("US")
        for label, text in (DETAILS | {"Email": self.email}).items():
            self.page.get_by_label(label, exact=True).fill(text)

    def review(self, total="$105.00"):
        expect(self.page.locator("#total")).to_have_text(total)

    def to_the_gateway(self):
        self.review()
        self.press("Continue to payment")
        self.reach_the_gateway()

    def reach_the_gateway(self):
        """On a slow machine the order's page comes first, with a link."""
        gateway = self.page.get_by_role("heading", name="Pretend payment")
        link = self.page.get_by_role("link", name="Pay $")
        expect(gateway.or_(link)).to_be_visible()
        if link.is_visible():
            with next_page(self.page):
                link.press("Enter")
        expect(gateway).to_be_visible()

    def buy(self):
        self.fill_in()
        self.to_the_gateway()
        self.press("Pay")
        self.sees("Order confirmed")

    @property
    def orders(self):
        """Oldest first."""
        every = self.shop.get("/api/orders/").json()["results"]
        own = [order for order in every if order["items"][0]["sku"] == self.sku]
        return sorted(own, key=lambda order: order["number"])

    @property
    def payments(self):
        return [self.shop.get(f"/api/payments/{o['id']}/").json()["status"] for o in self.orders]

    @property
    def available(self):
        return self.shop.get(f"/api/stock/{self.sku}/").json()["available"]


@pytest.fixture
def buyer(request, shop, chromium):
    """Fails the test if a script throws, or the content security policy has to block anything."""
    options = {"base_url": shop.url} | getattr(request, "param", {})
    if options.pop("other_host", False):
        options["base_url"] = shop.url.replace("127.0.0.1", "localhost")
    with new_context(chromium, **options) as context:
        page, said = context.new_page(), []
        page.on("console", lambda message: said.append(message.text))
        page.on("pageerror", lambda error: said.append(f"Uncaught {error}"))
        yield Buyer(shop, page)
    assert [line for line in said if "Security Policy" in line or "Uncaught" in line] == []


def test_buying_with_a_coupon_and_a_choice_of_delivery(shop, buyer):
    shop.request("PUT", "/api/coupons/TEN/", {"percent_off": 10}).raise_for_status()
    buyer.fill_in()
    buyer.page.get_by_label("Express").check()
    buyer.review("$120.00")
    buyer.page.get_by_label("Coupon code").fill("ten")
    buyer.page.keyboard.press("Enter")
    buyer.review("$110.00")

    buyer.press("Continue to payment")
    buyer.reach_the_gateway()
    buyer.press("Authenticate first", "link")
    buyer.press("Approve")

    buyer.sees("Order confirmed")
    assert [(o["status"], o["total"]) for o in buyer.orders] == [("confirmed", "110.00")]
    expect(buyer.page.locator("#cart-link")).to_have_text("Cart")


def test_only_the_buyers_own_choice_of_delivery_outlasts_a_change_of_country(shop, buyer):
    for code, price, countries in [("world", "45.00", ["GE", "DE"]), ("europe", "12.00", ["DE"])]:
        method = {"name": code.title(), "price": price, "countries": countries}
        shop.request("PUT", f"/api/shipping-methods/{code}/", method).raise_for_status()
    buyer.fill_in()
    country = buyer.page.get_by_label("Country")
    for code, total in [("GE", "$145.00"), ("DE", "$112.00")]:
        country.select_option(code)
        buyer.review(total)

    buyer.page.get_by_label("World").check()
    for code, shown in [("GE", 0), ("DE", 1)]:
        country.select_option(code)
        expect(buyer.page.get_by_label("Europe")).to_have_count(shown)
    expect(buyer.page.get_by_label("World")).to_be_checked()
    buyer.review("$145.00")


def test_the_browser_does_not_respell_the_domain_of_an_email_address(buyer):
    buyer.fill_in()
    buyer.page.get_by_label("Email").clear()
    buyer.page.get_by_label("Email").press_sequentially("x@straße.example")
    buyer.to_the_gateway()

    assert buyer.orders[0]["email"] in ("x@straße.example", "x@xn--strae-oqa.example")


def test_a_decline_and_then_a_good_card(buyer):
    buyer.fill_in()
    buyer.to_the_gateway()
    buyer.press("Decline")
    buyer.sees("Your payment was declined")

    buyer.press("Try again", "link")
    buyer.to_the_gateway()
    buyer.press("Pay")

    buyer.sees("Order confirmed")
    assert (buyer.payments, buyer.available) == (["declined", "charged"], 1)


def test_selling_out_during_the_checkout(shop, buyer):
    buyer.fill_in()
    buyer.review()
    shop.request("PUT", f"/api/stock/{buyer.sku}/", {"on_hand": 0}).raise_for_status()

    buyer.press("Continue to payment")

    buyer.sees("we do not have enough in stock")
    expect(buyer.page.get_by_text("You have not been charged.")).to_be_visible()
    buyer.press("Review your cart", "link")
    expect(buyer.page.get_by_text("Sold out", exact=True)).to_be_visible()


def test_abandoning_the_gateway_and_starting_again_holds_the_stock_once(buyer):
    buyer.fill_in()
    buyer.to_the_gateway()
    buyer.press("Back to the shop", "link")
    buyer.sees("Waiting for your payment")

    buyer.page.goto("/checkout/")
    buyer.page.get_by_label("Address", exact=True).fill("2 Other St")
    buyer.to_the_gateway()

    eventually(lambda: buyer.orders[0]["status"] == "cancelled")
    assert (buyer.payments, buyer.available) == (["cancelled", "pending"], 1)


def test_a_double_click_and_then_back_and_again_make_one_order(buyer):
    buyer.fill_in()
    buyer.review()
    # Chromium folds two quick clicks into one request, so the first click's is sent beside them.
    buyer.page.evaluate(
        """() => { const form = document.forms.checkout;
        fetch(form.action, {method: "POST", body: new URLSearchParams(new FormData(form)),
                            keepalive: true}).catch(() => {}); }"""
    )
    with next_page(buyer.page):
        buyer.page.get_by_role("button", name="Continue to payment").dblclick()
    buyer.reach_the_gateway()

    while not buyer.page.url.endswith("/checkout/"):
        buyer.page.go_back()
    buyer.to_the_gateway()
    buyer.press("Pay")

    buyer.sees("Order confirmed")
    assert buyer.payments == ["charged"]


@pytest.mark.parametrize("buyer", [{}, {"java_script_enabled": False}], indirect=True)
def test_back_from_the_gateway_shows_a_checkout_that_can_be_paid_after_an_error_and_a_decline(
    buyer,
):
    page = buyer.page

    def send():
        """Without a script, the first press only shows what shipping adds."""
        while page.url.endswith("/checkout/"):
            buyer.press("Continue to payment")
        eventually(lambda: buyer.orders[-1]["action_url"])
        page.goto(buyer.orders[-1]["action_url"])

    buyer.fill_in()
    page.get_by_label("Postal code").fill("wrong")
    buyer.press("Continue to payment")
    expect(page.get_by_text("This postcode does not fit")).to_be_visible()
    page.get_by_label("Postal code").fill("78701")
    send()
    buyer.press("Decline")
    eventually(lambda: buyer.orders[0]["status"] == "cancelled")

    while not page.url.endswith("/checkout/"):
        page.go_back()
    buyer.sees("Checkout")
    send()
    buyer.press("Pay")

    eventually(lambda: buyer.payments == ["declined", "charged"])


def test_what_is_typed_survives_going_between_the_cart_and_the_checkout(buyer):
    page = buyer.page
    buyer.fill_in()
    page.get_by_label("Bill someone else").check()
    page.get_by_label("Tax number (optional)").fill("DE123")

    follow(page.locator("#cart-link"))
    page.get_by_label("Quantity of").fill("2")
    buyer.press("Checkout")

    buyer.review("$205.00")
    for label, text in (DETAILS | {"Tax number (optional)": "DE123"}).items():
        expect(page.get_by_label(label, exact=True).first).to_have_value(text)
    expect(page.locator("#regions option", has_text="Texas")).to_have_count(1)


def test_enter_in_the_cart_updates_the_quantity(buyer):
    buyer.page.goto(f"/products/{buyer.sku}/")
    buyer.press("Add to cart")

    buyer.page.get_by_label("Quantity of").fill("2")
    enter(buyer.page)

    buyer.review("$200.00")
    buyer.sees("Your cart")


def test_apply_says_so_when_the_shop_cannot_be_reached(buyer):
    buyer.fill_in()
    buyer.review()
    apply = buyer.page.get_by_role("button", name="Apply", exact=True)
    notice = buyer.page.get_by_text("We could not reach the shop")

    buyer.page.context.set_offline(True)
    buyer.page.get_by_label("Coupon code").fill("nonesuch")
    apply.click()
    expect(notice).to_be_visible()

    buyer.page.context.set_offline(False)
    apply.click()
    expect(buyer.page.get_by_text("There is no such coupon.")).to_be_visible()
    expect(notice).to_be_hidden()


@pytest.mark.parametrize("buyer", [{"viewport": {"width": 320, "height": 600}}], indirect=True)
def test_the_narrowest_cart_splits_no_price(shop, buyer):
    shop.add_product(buyer.sku, price="32000.00", stock=9)
    buyer.page.goto(f"/products/{buyer.sku}/")
    buyer.page.get_by_label("Quantity").fill("9")
    buyer.press("Add to cart")
    buyer.review("$288,000.00")

    lines = buyer.page.evaluate(
        r"""() => {
        const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), lines = [];
        while (texts.nextNode()) {
          const price = /\$[\d,.]+/.exec(texts.currentNode.data), range = new Range();
          if (!price) continue;
          range.setStart(texts.currentNode, price.index);
          range.setEnd(texts.currentNode, price.index + price[0].length);
          lines.push(range.getClientRects().length);
        }
        return lines; }"""
    )

    assert lines == [1, 1, 1, 1]
    assert buyer.page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_price_that_changes_is_seen_before_paying(shop, buyer):
    buyer.page.route("**/checkout/", _only_navigation)
    buyer.fill_in()
    buyer.press("Continue to payment")
    expect(buyer.page.get_by_role("alert")).to_contain_text("The total is now $105.00")
    shop.add_product(buyer.sku, price="120.00", stock=2)

    buyer.press("Continue to payment")

    expect(buyer.page.get_by_role("alert")).to_contain_text("The total is now $125.00")
    assert buyer.orders == []


def _only_navigation(route):
    """A late refresh of the summary would show the new price before the test could press Pay."""
    route.continue_() if route.request.is_navigation_request() else route.abort()


def test_paying_and_closing_the_tab(buyer):
    buyer.fill_in()
    buyer.to_the_gateway()
    form = {"csrfmiddlewaretoken": buyer.page.locator("[type=hidden]").input_value()}

    buyer.page.request.post(buyer.page.url, form=form | {"choice": "pay"}, max_redirects=0)
    buyer.page.close()

    eventually(lambda: [order["status"] for order in buyer.orders] == ["confirmed"])


def test_the_order_page_follows_the_order_without_a_reload(shop, buyer):
    buyer.fill_in()
    buyer.to_the_gateway()
    buyer.press("Back to the shop", "link")
    buyer.sees("Waiting for your payment")
    buyer.page.evaluate("window.sameDocument = true")

    shop.request("POST", f"/api/orders/{buyer.orders[0]['id']}/cancel/").raise_for_status()

    buyer.sees("Order cancelled")
    assert buyer.page.evaluate("window.sameDocument")


def test_cancelling_from_my_orders(buyer):
    buyer.buy()
    buyer.press("My orders", "link")
    buyer.press(f"Order {buyer.orders[0]['number']}", "link")

    buyer.page.get_by_text("Cancel this order").click()
    buyer.press("Yes, cancel the order")

    expect(buyer.page.get_by_text("we have refunded $105.00")).to_be_visible()
    eventually(lambda: buyer.available == 2)
    assert buyer.payments == ["refunded"]


@pytest.mark.parametrize(
    "buyer", [{"java_script_enabled": False, "other_host": True}], indirect=True
)
def test_buying_without_javascript_through_a_gateway_on_another_origin(buyer):
    def shown(words):
        if not (there := buyer.page.get_by_text(words).count()):
            buyer.press("Check for news", "link")
        return there

    buyer.fill_in()
    buyer.press("Update delivery and total")
    buyer.review()
    buyer.press("Continue to payment")
    buyer.page.wait_for_url(lambda url: not url.endswith("/pay/"))
    if "/orders/" in buyer.page.url:
        eventually(lambda: shown("Waiting for your payment"))
    buyer.reach_the_gateway()
    assert buyer.page.url.startswith(buyer.shop.url)
    buyer.press("Pay")
    buyer.sees("Summary")

    eventually(lambda: shown("You paid $105.00."))
    assert buyer.payments == ["charged"]


def test_buying_by_keyboard_alone(buyer):
    page, keys = buyer.page, buyer.page.keyboard

    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(40):
            keys.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        raise AssertionError(f"Tab never reaches {target}.")

    def choose(role, name):
        tab_to(page.get_by_role(role, name=name, exact=True))
        enter(page)

    page.goto("/")
    tab_to(page.get_by_role("searchbox"))
    keys.type(buyer.sku)
    enter(page)
    buyer.sees("Results for")
    choose("link", buyer.sku)
    choose("button", "Add to cart")
    choose("button", "Checkout")
    for label, text in ({"Email": buyer.email, "Country": "United S"} | DETAILS).items():
        tab_to(page.get_by_label(label, exact=True))
        keys.type(text)
    buyer.review()
    choose("button", "Continue to payment")
    buyer.reach_the_gateway()
    choose("button", "Pay")

    buyer.sees("Order confirmed")


@pytest.mark.parametrize("buyer", [{"viewport": {"width": 375, "height": 700}}], indirect=True)
def test_every_page_passes_axe_and_fits_a_phone(buyer):
    page, faults = buyer.page, []

    def check(heading, url=None):
        if url:
            page.goto(url)
        buyer.sees(heading)
        # Its preloading fetches style sheets in a way that the policy would report.
        found = Axe().run(page, options={"preload": False, "resultTypes": ["violations"]})
        faults.extend((heading, each["id"]) for each in found.response["violations"])
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append((heading, "scrolls sideways"))

    check("All products", "/")
    check(buyer.sku, f"/products/{buyer.sku}/")
    check("Page not found", "/nowhere/")
    buyer.fill_in()
    page.get_by_label("Postal code").fill("wrong")
    buyer.press("Continue to payment")
    expect(page.get_by_role("alert")).to_be_visible()
    check("Checkout")
    page.get_by_label("Postal code").fill("78701")
    buyer.to_the_gateway()
    check("Pretend payment")
    buyer.press("Back to the shop", "link")
    check("Waiting for your payment")
    check("Your cart", "/cart/")
    check("My orders", "/orders/")

    assert faults == []
