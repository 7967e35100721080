"""A billing address and a tax number, at checkout."""

from orders.models import Order

COMPANY = {"billing_name": "Acme GmbH", "billing_line1": "Hauptstraße 1", "billing_city": "Berlin"}
COMPANY |= {"billing_postal_code": "10115", "billing_country": "DE"}


def test_the_fields_appear_once_they_are_asked_for(buyer):
    buyer.add("MOUSE")

    assert "tax_id" not in buyer.review().fields
    assert "tax_id" in buyer.review(billing="on").fields


def test_the_order_keeps_what_was_typed(buyer):
    buyer.add("MOUSE")
    buyer.review(billing="on")
    buyer.send("/checkout/", tax_id=" DE123456789 ", **COMPANY)
    order = Order.objects.get()

    assert (order.tax_id, order.billing_address["name"]) == ("DE123456789", "Acme GmbH")
    assert (order.billing_address["country"], order.address["country"]) == ("DE", "US")


def test_a_tax_number_needs_no_address_but_half_an_address_is_queried(buyer):
    buyer.add("MOUSE")
    buyer.review(billing="on")
    page = buyer.send("/checkout/", tax_id="12-3456789", billing_name="Acme")
    assert "Please check: Billing address Billing city" in page
    assert (page.fields["billing_name"], Order.objects.count()) == ("Acme", 0)

    buyer.send("/checkout/", billing_name="")
    assert Order.objects.values_list("tax_id", "billing_address").get() == ("12-3456789", None)


def test_unticking_the_box_drops_them(buyer):
    buyer.add("MOUSE")
    buyer.review(billing="on")
    buyer.send("/checkout/", billing="", tax_id="DE123456789", **COMPANY)

    assert Order.objects.values_list("tax_id", "billing_address").get() == ("", None)
