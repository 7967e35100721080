"""One order and one charge, whatever a buyer does with the form."""

import pytest

from catalog.models import Product
from orders.models import Order
from payments.gateway import State
from payments.gateway_events import announce_update
from payments.sandbox import ledger
from payments.sandbox.models import SandboxPayment, SandboxRefund
from promotions.models import Coupon
from tests.support.shoppers import DETAILS


def statuses():
    return list(Order.objects.order_by("number").values_list("status", flat=True))


def charges():
    return list(SandboxPayment.objects.filter(state="paid").values_list("amount", flat=True))


def pay_unseen():
    """The gateway takes the money, and neither its webhook nor the buyer comes."""
    payment = SandboxPayment.objects.get(state="needs_buyer")
    return ledger.move(payment.pk, [State.NEEDS_BUYER], State.PAID)


@pytest.fixture
def once(world):
    return Coupon.objects.create(code="ONCE", amount_off=5000, max_uses=1)


def test_a_purchase_is_confirmed_and_empties_the_cart(world, buyer):
    page = buyer.buy("MOUSE", 2)

    order = Order.objects.get()
    assert order.page_url.endswith(page.path)
    assert "Order confirmed" in page
    assert "You paid $1,300.00." in page
    assert (order.address["region"], order.address["postal_code"]) == ("TX", "78701")
    assert (charges(), buyer.cart, world.findings()) == ([130_000], {}, [])


def test_a_form_sent_twice_or_after_paying_is_one_order(world, buyer, once):
    buyer.add("MOUSE")
    form = buyer.review(coupon="once")

    first, second = buyer.send("/checkout/", form), buyer.send("/checkout/", form)
    buyer.choose("pay")
    buyer.add("CABLE")
    third = buyer.send("/checkout/", form, name="Someone Else")

    assert first.path == second.path
    assert "Order confirmed" in third
    assert (statuses(), charges(), buyer.cart) == (["confirmed"], [60_000], {"CABLE": 1})
    assert not SandboxRefund.objects.exists()


def test_asking_for_the_total_cannot_overwrite_the_session_of_a_checkout_beside_it(buyer):
    buyer.add("MOUSE")
    buyer.open("/checkout/")

    assert not buyer.send(
        "/checkout/", **DETAILS, preview=""
    ).response.wsgi_request.session.modified


def test_a_fresh_form_after_back_resumes_the_open_order(buyer, once):
    buyer.add("MOUSE")
    gateway = buyer.check_out(coupon="ONCE")

    buyer.open("/checkout/")

    assert buyer.send("/checkout/").path == gateway.path
    assert statuses() == ["reserved"]


def test_a_form_edited_after_back_gets_the_stock_and_coupon_that_the_first_held(world, buyer, once):
    buyer.add("MOUSE", 5)
    form = buyer.review(coupon="ONCE")
    abandoned = buyer.send("/checkout/", form)
    assert "Sold out" not in buyer.open("/cart/")

    current = buyer.send("/checkout/", form, line1="2 Other St")
    buyer.choose("pay", abandoned)
    buyer.choose("pay", current)

    assert (statuses(), charges()) == (["cancelled", "confirmed"], [320_000])
    assert (world.stock("MOUSE"), world.findings()) == ((0, 5), [])


def test_trying_again_does_not_cancel_an_order_whose_payment_we_had_not_heard_of(buyer):
    buyer.add("MOUSE")
    buyer.check_out()
    pay_unseen()

    page = buyer.check_out(line1="2 Other St")

    assert "Order confirmed" in page
    assert (statuses(), charges()) == (["confirmed"], [65_000])


def test_after_a_decline_the_cart_and_details_are_kept_and_a_good_card_is_charged_once(buyer):
    buyer.add("MOUSE")
    buyer.check_out()
    declined = buyer.choose("decline")

    assert "Your payment was declined" in declined
    assert "You have not been charged." in declined
    assert buyer.open("/checkout/").fields["name"] == "Ada Buyer"
    buyer.send("/checkout/")
    buyer.choose("pay")
    assert (statuses(), charges()) == (["cancelled", "confirmed"], [65_000])
    assert buyer.open("/checkout/").path == "/cart/"


def test_a_changed_price_is_shown_before_any_order(buyer):
    buyer.add("MOUSE")
    buyer.review()
    Product.objects.filter(sku="MOUSE").update(price=70_000)

    assert "The total is now $700.00" in buyer.send("/checkout/")
    assert statuses() == []
    assert "$700.00" in buyer.send("/checkout/")
    assert statuses() == ["reserved"]


def test_a_changed_cart_is_shown_even_if_its_total_is_the_same(world, buyer):
    world.add_product("TWIN", price=65_000, stock=1)
    buyer.add("MOUSE")
    form = buyer.review()
    buyer.send("/cart/set/", sku="MOUSE", quantity=0)
    buyer.add("TWIN")

    assert "Your cart has changed" in buyer.send("/checkout/", form)
    assert statuses() == []


@pytest.mark.parametrize("webhooks", [0, 2])
def test_a_buyer_who_pays_and_closes_the_tab_has_one_order_and_an_empty_cart(
    world, buyer, webhooks
):
    buyer.add("MOUSE")
    buyer.check_out()
    payment = pay_unseen()
    for _ in range(webhooks):
        announce_update([payment.order_id])
    world.advance(0 if webhooks else 40)

    assert (statuses(), charges(), buyer.cart) == (["confirmed"], [65_000], {})


def test_a_buyer_who_never_pays_gives_back_the_stock_and_the_coupon(world, buyer, once, settings):
    buyer.add("MOUSE")
    gateway = buyer.check_out(coupon="ONCE")
    assert (world.stock("MOUSE"), Coupon.objects.get().uses) == ((4, 1), 1)

    world.advance(settings.SHOP_PAYMENT_WINDOW_SECONDS + 60)
    page = buyer.choose("pay", gateway)

    assert "The time to pay ran out" in page
    assert "You have not been charged." in page
    assert (world.stock("MOUSE"), Coupon.objects.get().uses) == ((5, 0), 0)
    assert (charges(), buyer.cart) == ([], {"MOUSE": 1})


def test_a_payment_made_as_the_window_closes_is_refunded_and_the_page_says_so(
    world, gateway, buyer, settings
):
    buyer.add("MOUSE")
    buyer.check_out()
    gateway.before["cancel"] = pay_unseen
    world.advance(settings.SHOP_PAYMENT_WINDOW_SECONDS + 60)

    page = buyer.open(Order.objects.get().page_url)

    assert "You were charged $650.00, and we have refunded $650.00." in page
    assert (world.stock("MOUSE"), world.findings()) == ((5, 0), [])


def test_the_last_units_going_to_someone_else_charges_nothing_and_keeps_the_cart(world, buyer):
    buyer.add("MOUSE", 2)
    buyer.review()
    world.buy({"MOUSE": 4})

    page = buyer.send("/checkout/")

    assert "we do not have enough in stock" in page
    assert "You have not been charged." in page
    assert "Only 1 left" in buyer.open("/cart/")
    assert buyer.cart == {"MOUSE": 2}


def test_errors_sit_beside_their_fields_and_keep_what_was_typed(buyer):
    buyer.add("MOUSE")
    buyer.open("/checkout/")

    page = buyer.send("/checkout/", **DETAILS | {"postal_code": "ABC", "email": "ada@"})

    assert 'id="id_postal_code_error"><li>This postcode does not fit' in page.html
    assert 'aria-describedby="id_postal_code_error"' in page.html
    assert 'id="id_email_error"' in page.html
    assert (page.fields["postal_code"], page.fields["name"]) == ("ABC", "Ada Buyer")
    assert statuses() == []


@pytest.mark.parametrize("text", ["", "\x00", "9" * 5000, "ZZ"], ids=len)
def test_no_value_in_any_field_breaks_the_checkout(buyer, text):
    buyer.add("MOUSE")
    form = buyer.review()
    for name in form.fields.keys() - {"csrfmiddlewaretoken"} | {"shipping_method"}:
        assert buyer.send("/checkout/", form, **{name: text}).status == 200, name


def test_a_gateway_elsewhere_is_reached_by_a_page_since_a_form_may_not_leave_the_site(
    buyer, settings
):
    settings.SHOP_PUBLIC_URL = "https://pay.example.com"
    buyer.add("MOUSE")

    page = buyer.check_out()

    url = Order.objects.get().action_url
    assert url.startswith("https://pay.example.com/")
    assert page.response["Refresh"] == f"0; url={url}"
    assert f'href="{url}"' in page.html
