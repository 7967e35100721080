"""What buyers are told, as a real SMTP server receives it."""

import pytest
from django.core import mail as django_mail

from orders import cancelling, recovery
from orders.api.input import read_purchase
from orders.models import Order, Seller
from orders.placing import place
from payments.models import Payment
from shipping import fulfilment
from shop.delivery import worker
from shop.models import Alert, Delivery
from tests.support.faults import statements
from tests.support.returns import make_return
from tests.support.world import body

pytestmark = pytest.mark.embedded

STAFF = {"actor": "staff:ann", "reason": "Asked to."}


def visit(world, items=None, **fields):
    order, _ = place(read_purchase(body(items, **fields)), caller="visitor:abc")
    world.run()
    return world.fresh(order)


def cohort(world, *addresses):
    for address in addresses:
        world.place({"CABLE": 1}, email=address)
    world.run()


def mail_rows():
    return sorted(Delivery.objects.filter(subscriber="email").values_list("status", flat=True))


def test_a_confirmation_is_a_receipt_in_text_and_html(world, smtp):
    order = world.buy({"LAPTOP": 1, "MOUSE": 2}, email="buyer@example.com")

    assert smtp.subjects == [f"Order {order.number} is confirmed"]
    assert smtp.envelopes == [["buyer@example.com"]]
    for text in (smtp.body("confirmed"), smtp.body("confirmed", "html")):
        for words in ("charged $33,300.00", "2 x ", "$1,300.00", "1 Main St", order.page_url):
            assert words in text


def test_a_free_order_is_not_said_to_be_charged(world, smtp):
    world.add_product("GIFT", price=0, stock=1)
    world.buy({"GIFT": 1})

    assert "There was nothing to pay." in smtp.body("confirmed")


@pytest.mark.parametrize(("currency", "shown"), [("JPY", "¥1,999"), ("KWD", "KWD1.999")])
def test_amounts_have_their_currencys_decimals(world, smtp, settings, currency, shown):
    settings.SHOP_CURRENCY = currency
    world.add_product("TEA", price=1999, stock=1)
    cancelling.cancel(world.buy({"TEA": 1}), **STAFF)
    world.run()

    assert f"charged {shown}. " in smtp.body("confirmed")
    assert f"refunded {shown} to" in smtp.body(f"Refund of {shown} for")


def test_a_declined_buyer_is_told_that_they_were_not_charged(world, smtp):
    world.buy(payment_method="pm_declined")

    assert len(smtp.messages) == 1
    assert "The payment was declined." in smtp.body("cancelled")
    assert "You have not been charged" in smtp.body("cancelled")


def test_a_buyer_who_paid_is_told_of_the_charge_and_the_refund(world, smtp):
    visit(world, address={"line1": "REFUSE"})

    assert len(smtp.messages) == 2
    assert "charged $32,000.00, and we have refunded all of it" in smtp.body("cancelled")
    assert "refunded $32,000.00 to the payment method" in smtp.body("Refund")


def test_nobody_is_told_of_a_refund_before_it_is_made(world, smtp):
    order = world.buy(payment_method="pm_refund_fails", address={"line1": "REFUSE"})
    refund_id = recovery.take_over_refund(order, amount=order.total, **STAFF)
    world.advance(5)
    assert smtp.subjects == [f"Order {order.number} is cancelled, and your refund is coming"]
    assert "refunded" not in smtp.body("is coming")
    recovery.record_refund(order, refund_id, **STAFF)
    world.advance(5)

    assert "Our staff have refunded $32,000.00 to you directly" in smtp.body("Refund")


def test_late_mail_says_how_things_stand_now(world, smtp):
    smtp.stop()
    cancelling.cancel(world.buy(), **STAFF)
    world.run()
    Payment.objects.update(refunded=0)  # the bank has sent the refund back
    smtp.start()
    world.advance(4)

    assert not any("confirmed" in subject for subject in smtp.subjects)
    assert "we still owe you $32,000.00" in smtp.body("cancelled")


def test_dispatch_and_a_partial_refund_are_each_mailed(world, smtp):
    order = world.buy()
    fulfilment.dispatch(order.id, tracking_number="1Z999", actor="tests")
    world.run()
    make_return(world.fresh(order), 1050)
    world.advance(10)

    assert "tracking number is 1Z999" in smtp.body("on its way")
    assert "refunded $10.50" in smtp.body("Refund")


def test_a_storefront_attempt_that_was_never_paid_sends_nothing(world, smtp):
    visit(world, payment_method="pm_declined")
    visit(world, {"LAPTOP": 11})
    cancelling.cancel(visit(world, payment_method="pm_3ds"), actor="visitor:abc")
    visit(world, payment_method="pm_3ds")
    world.advance(1900, tick=190)

    assert set(Order.objects.values_list("status", flat=True)) == {"cancelled"}
    assert (smtp.connections, mail_rows()) == (0, ["delivered"] * 4)


def test_a_storefront_buyer_hears_when_a_paid_order_is_cancelled(world, smtp):
    cancelling.cancel(visit(world), **STAFF)
    world.run()

    assert "refunded all of it" in smtp.body("cancelled")


def test_a_products_name_stays_text(world, smtp):
    world.add_product("X", price=100, stock=1, name="<script>é & co\r\n.\r\nBcc: x@example.com")
    world.buy({"X": 1}, email="buyer@example.com")

    assert "<script>é & co" in smtp.body("confirmed")
    assert "&lt;script&gt;é &amp; co" in smtp.body("confirmed", "html")
    assert (smtp.envelopes, smtp.messages[0]["Bcc"]) == ([["buyer@example.com"]], None)


@pytest.mark.parametrize("address", ["a@example.com\r\nBcc: b@example.com", "a@a.com, b@b.com"])
def test_an_address_cannot_add_a_header_or_a_recipient(world, smtp, address):
    Order.objects.filter(pk=world.place({"CABLE": 1}).pk).update(email=address)
    cohort(world, "good@example.com")

    assert (smtp.envelopes, mail_rows()) == ([["good@example.com"]], ["dead", "delivered"])


def test_a_refused_recipient_fails_alone_on_the_batchs_one_connection(world, smtp):
    smtp.refusals = {"gone@example.com": "550 No such user", "grey@example.com": "450 Try later"}
    cohort(world, "a@example.com", "gone@example.com", "grey@example.com", "b@example.com")
    assert (smtp.connections, mail_rows()) == (1, ["dead", "delivered", "delivered", "pending"])
    smtp.refusals.clear()
    world.advance(62, tick=31)

    assert sorted(smtp.envelopes) == [["a@example.com"], ["b@example.com"], ["grey@example.com"]]
    assert "No such user" in Alert.objects.get().message


def test_a_connection_that_drops_mid_batch_loses_and_repeats_nothing(world, smtp):
    smtp.hang_up_after = 2
    cohort(world, *(f"{n}@example.com" for n in range(5)))
    assert len(smtp.messages) == 2
    world.advance(4)

    assert sorted(smtp.envelopes) == [[f"{n}@example.com"] for n in range(5)]


def test_mail_outlasts_an_outage_of_any_length(world, smtp):
    smtp.stop()
    world.buy()
    world.advance(3 * 86_400, tick=6 * 3600)
    smtp.start()
    world.advance(18)

    assert (len(smtp.messages), Alert.objects.count()) == (1, 0)


def test_a_repeat_has_the_same_message_id(world, smtp):
    cohort(world, "a@example.com", "b@example.com")
    Delivery.objects.update(status="pending")
    world.advance(3)
    ids = [message["Message-ID"] for message in smtp.messages]

    assert (len(ids), len(set(ids))) == (4, 2)


def test_a_batch_of_confirmations_reads_its_orders_in_one_statement(world):
    cohort(world, *(f"{n}@example.com" for n in range(5)))
    Delivery.objects.update(status="pending")
    django_mail.outbox.clear()
    with statements() as seen:
        worker.deliver("email")

    assert len(django_mail.outbox) == 5
    assert [alias for alias, _ in seen if alias != "default"] == ["orders"]


def test_a_buyers_answer_goes_to_the_seller(world):
    world.buy()
    Seller.objects.create(name="Shop Ltd", address=body()["address"], email="help@example.com")
    world.buy()

    assert [mail.reply_to for mail in django_mail.outbox] == [[], ["help@example.com"]]


def test_a_sellers_address_that_no_header_can_hold_costs_no_buyer_their_mail(world):
    seller = Seller(name="Shop Ltd", address=body()["address"], email="help@example.com\u200e")
    seller.full_clean()  # as pasted, with a mark that cannot be seen
    seller.save()
    world.buy()

    assert [mail.reply_to for mail in django_mail.outbox] == [[]]


def test_without_a_mail_server_mail_goes_to_the_data_folder(world, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
    order = world.buy()

    assert any(order.page_url in f.read_text() for f in (settings.SHOP_DATA_DIR / "mail").iterdir())
