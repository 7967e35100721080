"""Every page offers only what can work, and says why in a buyer's words."""

import pytest
from django.core import mail

from catalog.models import Product, ShippingMethod, TaxRate
from orders import cancelling
from orders.models import Order
from promotions.models import Coupon
from storefront import limits
from tests.support.shoppers import DETAILS
from tests.support.world import body


def statuses():
    return list(Order.objects.order_by("number").values_list("status", flat=True))


def beside(page, field):
    return page.html.partition(f'id="id_{field}_error"><li>')[2].partition("<")[0]


@pytest.fixture
def once(world):
    return Coupon.objects.create(code="ONCE", amount_off=5000, max_uses=1)


@pytest.fixture
def express(world):
    ShippingMethod.objects.create(code="x", name="Express", price=2000, countries=["US"])


# Back


@pytest.mark.parametrize("typed", [{"postal_code": "ABC"}, {"total": "1"}, {"update": ""}])
def test_no_page_of_the_checkout_is_the_answer_to_a_post(buyer, typed):
    buyer.add("MOUSE")
    buyer.review()

    page = buyer.send("/checkout/", **typed)

    assert (page.path, page.response.request["REQUEST_METHOD"]) == ("/checkout/", "GET")
    assert 'role="alert"' not in buyer.open("/checkout/").html


def test_a_form_sent_again_after_a_decline_makes_one_new_order_that_can_be_paid(buyer):
    buyer.add("MOUSE")
    form = buyer.review()
    buyer.send("/checkout/", form)
    buyer.choose("decline")

    first, second = buyer.send("/checkout/", form), buyer.send("/checkout/", form)

    assert first.path == second.path
    assert "Order confirmed" in buyer.choose("pay")
    assert statuses() == ["cancelled", "confirmed"]


def test_a_form_that_was_replaced_can_be_sent_again(buyer):
    buyer.add("MOUSE")
    form = buyer.review()
    for line1 in ("1 Main St", "2 Other St", "1 Main St"):
        buyer.send("/checkout/", form, line1=line1)

    assert "Order confirmed" in buyer.choose("pay")
    assert statuses() == ["cancelled", "cancelled", "confirmed"]


# Coupons


def test_a_used_up_coupon_is_refused_beside_its_field_but_not_by_the_api(world, buyer, once):
    world.buy({"CABLE": 1}, coupon="ONCE")
    buyer.add("MOUSE")

    page = buyer.check_out(coupon="ONCE")

    assert beside(page, "coupon") == "This coupon has been used up."
    assert "Discount" not in page
    assert statuses() == ["confirmed"]
    assert world.buy({"CABLE": 1}, coupon="ONCE").reason_code == "coupon_refused"


def test_a_coupon_for_each_buyer_is_refused_only_to_one_who_has_used_it(world, buyer):
    Coupon.objects.create(code="HELLO", amount_off=500, max_uses_per_customer=1)
    world.buy({"CABLE": 1}, coupon="HELLO", email="Ada@example.com")
    buyer.add("MOUSE")

    assert beside(buyer.review(coupon="HELLO"), "coupon") == "You have already used this coupon."
    assert "Discount (HELLO)" in buyer.review(coupon="HELLO", email="bob@example.com")


def test_a_coupon_cannot_be_used_to_ask_about_many_addresses(world, buyer):
    Coupon.objects.create(code="HELLO", amount_off=500, max_uses_per_customer=1)
    world.buy({"CABLE": 1}, coupon="HELLO", email=DETAILS["email"])
    buyer.add("MOUSE")
    for index in range(limits.COUPON_EMAILS.visitor):
        buyer.review(coupon="HELLO", email=f"{index}@example.com")

    assert "Discount (HELLO)" in buyer.review(coupon="HELLO")
    assert "You have already used this coupon." in buyer.send("/checkout/")
    assert statuses() == ["confirmed", "cancelled"]


def test_the_saga_has_the_last_word_and_trying_again_does_not_loop(world, buyer, once):
    buyer.add("MOUSE")
    buyer.review(coupon="ONCE")
    world.place({"CABLE": 1}, coupon="ONCE")  # ahead in the queue

    page = buyer.send("/checkout/")

    assert "Your coupon could not be used This coupon has been used up." in page
    assert beside(buyer.open("/checkout/"), "coupon") == "This coupon has been used up."


# Stock


def test_a_buyer_gets_their_own_units_and_coupon_however_slowly_the_gateway_lets_go(
    world, buyer, once, monkeypatch
):
    buyer.add("MOUSE", 5)
    buyer.check_out(coupon="ONCE")
    buyer.add("CABLE")
    slow, execute = [], world.execute

    def hold_back_undos(job):
        undoing = isinstance(job, dict) and "charge" in job["args"] and "compensating" in statuses()
        (slow.append if undoing else execute)(job)

    with monkeypatch.context() as patch:
        patch.setattr(world, "execute", hold_back_undos)
        page = buyer.check_out(coupon="ONCE")
        assert statuses() == ["compensating", "pending"]
        assert "We are reserving your items." in page
        assert "Sold out" not in buyer.open("/cart/")
    for job in slow:
        execute(job)
    world.advance(2)

    assert statuses() == ["cancelled", "reserved"]
    assert (world.stock("MOUSE"), Coupon.objects.get().uses) == ((0, 5), 1)


def test_a_sold_out_line_is_not_totalled_and_must_go_before_checkout(world, buyer):
    world.add_product("X-1", name="Teapot", price=1000, stock=1)
    buyer.add("X-1")
    buyer.add("MOUSE")
    world.buy({"X-1": 1})

    page = buyer.open("/checkout/")

    assert page.path == "/cart/"
    assert "Total $650.00 Teapot is sold out. Remove it to check out." in page
    assert 'name="checkout"' not in page.html
    assert buyer.send("/cart/set/", remove="X-1", checkout="").path == "/checkout/"


def test_messages_name_products(world, buyer):
    world.add_product("X-1", name="Teapot", price=1000, stock=2)
    world.add_product("X-2", name="Kettle", price=1000, stock=1)
    buyer.add("X-1", 2)
    buyer.add("X-2")
    buyer.review()
    world.buy({"X-1": 1, "X-2": 1})

    page = buyer.send("/checkout/")
    Product.objects.filter(sku="X-2").update(active=False)

    assert "We have only 1 of Teapot left." in page
    assert "Kettle is sold out." in page
    assert "X-" not in page
    assert "taken out of your cart: Kettle." in buyer.open("/cart/")


# The cart


def test_checkout_keeps_typed_quantities_and_leaves_what_another_tab_changed(buyer):
    buyer.add("MOUSE")
    page = buyer.add("CABLE")
    buyer.add("CABLE")
    typed = {"sku": ["MOUSE", "CABLE"], "shown": ["1 MOUSE", "1 CABLE"], "quantity": ["3", "1"]}

    assert buyer.send("/cart/set/", page, **typed, checkout="").path == "/checkout/"
    assert buyer.cart == {"MOUSE": 3, "CABLE": 2}


def test_an_address_is_kept_while_the_cart_is_changed_without_a_script(buyer):
    buyer.add("MOUSE")
    buyer.open("/checkout/")

    assert buyer.send("/checkout/", line1="9 Half Typed", update="cart").path == "/cart/"
    assert buyer.open("/checkout/").fields["line1"] == "9 Half Typed"


def test_opening_a_forms_address_leads_to_its_page_and_changes_nothing(world, buyer):
    page = buyer.buy("MOUSE")

    for path, forms in {"/cart/": ["add", "set"], page.path: ["cancel", "return"]}.items():
        assert [buyer.open(f"{path}{form}/").path for form in forms] == [path, path]
    assert statuses() == ["confirmed"]


# The order's page


def test_trying_again_is_not_offered_to_a_buyer_who_cancelled(buyer):
    buyer.add("MOUSE")
    buyer.check_out()
    assert "Try again" in buyer.choose("decline")
    buyer.check_out()
    page = buyer.open(Order.objects.latest("number").page_url)

    page = buyer.send(f"{page.path}cancel/")

    assert "Order cancelled" in page
    assert "Try again" not in page


def test_a_buyer_told_not_to_pay_again_is_given_no_button_to(world, gateway, buyer):
    buyer.add("MOUSE")
    buyer.check_out()
    gateway.down = True

    page = buyer.open(Order.objects.get().page_url)

    assert "do not pay again" in page
    assert 'id="pay"' not in page.html


def test_the_time_to_pay_is_told_before_and_counted_down_after(world, buyer, settings):
    settings.SHOP_PAYMENT_WINDOW_SECONDS = 1800
    buyer.add("MOUSE")
    assert "You then have 30 minutes to pay." in buyer.review()
    buyer.send("/checkout/")
    world.advance(590)

    assert "You have 20 minutes left to pay." in buyer.open(Order.objects.get().page_url)


# Totals


def test_checkout_page_and_mail_name_the_method_and_explain_a_coupon_that_spills(buyer, express):
    Coupon.objects.create(code="BIG", amount_off=65_500)
    buyer.add("MOUSE")
    checkout = buyer.review(coupon="BIG")
    buyer.send("/checkout/")
    ShippingMethod.objects.update(name="Renamed", price=1)
    page = buyer.choose("pay")

    lines = (
        "Subtotal $650.00 Discount (BIG) −$650.00 Shipping (Express) $20.00 "
        "Discount on shipping (BIG) −$5.00 Total $15.00"
    )
    assert lines in checkout
    assert lines in page
    assert lines in " ".join(mail.outbox[0].body.replace(":", "").split())


@pytest.mark.parametrize(
    ("rate", "told"),
    [
        (None, "Shipping Once we have your address Total $650.00 Checkout"),
        (
            {"included": True},
            "Shipping Once we have your address Total $650.00 Prices include tax.",
        ),
        ({"included": False}, "Shipping and tax Once we have your address Total $650.00 Checkout"),
    ],
)
def test_the_cart_says_that_tax_is_to_come_only_if_some_may(buyer, rate, told):
    if rate:
        TaxRate.objects.create(country="DE", percent=19, **rate)

    assert told in buyer.add("MOUSE")


# Regions


@pytest.mark.parametrize(
    ("country", "region", "postal_code"),
    [
        ("MX", "Coahuila", "25000"),
        ("TW", "Taipei", "100"),
        ("TW", "臺北市", "100"),
        ("RU", "Moscow", "101000"),
        ("ES", "Baleares", "07001"),
        ("IT", "Lombardia", "20121"),
        ("IN", "OD", "751001"),
    ],
)
def test_an_unlisted_region_is_kept_as_typed(buyer, country, region, postal_code):
    TaxRate.objects.create(country=country, percent=10)

    page = buyer.buy("MOUSE", country=country, region=region, postal_code=postal_code)

    assert Order.objects.get().address["region"] == region
    assert region in page


def test_where_tax_depends_on_the_region_an_unlisted_one_is_refused_with_the_choices(api, buyer):
    TaxRate.objects.create(country="US", region="TX", percent=8)
    buyer.add("MOUSE")
    address = body()["address"] | {"country": "US", "region": "Texsa", "postal_code": "78701"}

    page = buyer.check_out(region="Texsa")
    answers = [api.post(f"/api/{what}/", body(address=address)) for what in ("quotes", "orders")]

    assert "Choose one of: Alabama, Alaska, " in beside(page, "region")
    assert "<option>Texas</option>" in page.html
    assert [answer.status_code for answer in answers] == [400, 400]
    assert all("address.region" in answer.content.decode() for answer in answers)
    assert statuses() == []


# A refund that is stuck


def test_a_buyer_whose_refund_is_stuck_is_told_once_that_it_is_coming(world, gateway):
    order = world.buy({"MOUSE": 1})
    gateway.down = True
    cancelling.cancel(order, actor="buyer")
    world.advance(3600)

    _, letter = mail.outbox
    assert letter.subject == f"Order {order.number} is cancelled, and your refund is coming"
    assert "We owe you $650.00" in letter.body
    assert statuses() == ["compensating"]


def test_a_refund_that_goes_through_needs_no_such_letter(world):
    cancelling.cancel(world.buy({"MOUSE": 1}), actor="buyer")
    world.advance(3600)

    assert not [letter for letter in mail.outbox if "is coming" in letter.subject]
