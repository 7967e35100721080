"""The seller, invoices and credit notes."""

import re

import pytest
from django.core import mail
from django.db import DatabaseError

from catalog.models import Product
from orders.cancelling import cancel
from orders.models import Invoice, Order, Seller, Series
from orders.taxes import summed
from tests.admin.staff import errors, filled, login, send
from tests.books import trading
from tests.books.trading import BASKET, BERLIN, SELLER, bank, rates, refund_outside, sell, send_off
from tests.support.faults import statements
from tests.support.returns import make_return
from tests.support.world import body

SOLD = [("19", 3257, 619), ("7", 2172, 152)]


def issued(order):
    return [(each.number, each.cause, each.total) for each in order.invoices.all()]


def listed(invoice):
    return [(e["sku"] or e["kind"], e["percent"], e["net"] + e["tax"]) for e in invoice.lines]


def test_orders_are_invoiced_from_the_moment_that_there_is_a_seller(world, api):
    trading.stock_the_shop(world)
    early = sell(world)
    assert api.get("/api/seller/").status_code == 404
    made = api.put("/api/seller/", SELLER)
    assert (made.status_code, api.put("/api/seller/", made.json()).status_code) == (201, 200)
    declined, order = sell(world, payment_method="pm_declined"), sell(world)
    cancel(early, actor="tests")
    world.run()

    (shown,) = api.get(f"/api/orders/{order.id}/invoices/").json()
    assert (shown["number"], shown["kind"], shown["total"]) == ("INV-000001", "invoice", "62.00")
    assert shown["taxes"] == api.get(f"/api/orders/{order.id}/").json()["taxes"]
    assert (issued(early), issued(declined), world.findings()) == ([], [], [])
    assert listed(order.invoices.get()) == [
        *(("KETTLE", "19", 3570), ("BOOK", "7", 2140)),
        *(("shipping", "19", 306), ("shipping", "7", 184)),
    ]


def test_half_an_address_is_refused_for_the_seller_and_for_billing(api):
    half = {"city": "Berlin", "country": "DE"}
    seller = api.put("/api/seller/", SELLER | {"address": half}).json()
    order = api.post("/api/orders/", body(billing_address=half)).json()

    assert [e["field"] for e in seller["errors"]] == ["address.line1", "address.postal_code"]
    assert "billing_address.name" in [each["field"] for each in order["errors"]]


def test_staff_add_the_one_seller_and_cannot_delete_it(world):
    staff, url = login("Operators"), "/admin/orders/seller/"
    typed = {"name": "Example GmbH", **BERLIN}

    assert "postal_code" in errors(send(staff, f"{url}add/", **typed | {"postal_code": "1"}))
    send(staff, f"{url}add/", **typed)
    staff.post(f"{url}1/change/", filled(staff.get(f"{url}1/change/")) | {"city": "Potsdam"})
    assert Seller.current().address == BERLIN | {"city": "Potsdam", "name": "", "line2": ""}
    assert [staff.get(url + page).status_code for page in ("add/", "1/delete/")] == [403, 403]
    assert "10115 Potsdam" in login("Viewers", name="vic").get(f"{url}1/change/").text


def test_an_invoice_shows_what_was_true_when_it_was_issued(germany, client, api):
    billing = BERLIN | {"name": "<b>Acme</b> AG"}
    order = sell(germany, billing_address=billing, tax_id="DE999999999")
    shown = api.get(f"/api/orders/{order.id}/").json()
    assert (shown["billing_address"]["name"], shown["tax_id"]) == (billing["name"], "DE999999999")
    url = order.invoices.get().url
    page = client.get(url).text
    for words in ("Example GmbH", "DE123456789", "&lt;b&gt;Acme", "DE999999999", "A Buyer"):
        assert words in page
    assert all(amount in page for amount in ("32.57", "6.19", "21.72", "1.52", "62.00"))

    Seller.objects.update(name="Other GmbH")
    Product.objects.update(name="Other")
    Order.objects.update(billing_address=None, tax_id="", address=BERLIN | {"name": "Other"})
    assert client.get(url).text == page


def test_the_database_refuses_to_change_or_delete_one(germany):
    sell(germany)
    with pytest.raises(DatabaseError, match="never changed"):
        Invoice.objects.update(total=1)
    with pytest.raises(DatabaseError, match="never changed"):
        Invoice.objects.all().delete()
    assert Invoice.objects.get().total == 6200


def test_its_address_cannot_be_guessed_and_only_staff_keep_it_after_erasure(germany, client, api):
    order, other = sell(germany), sell(germany)
    invoice = order.invoices.get()
    for_staff = f"/admin/orders/invoice/{invoice.pk}/change/"

    assert order.secret not in invoice.url
    assert "no-store" in client.get(invoice.url)["Cache-Control"]
    assert (
        client.get(f"/invoices/{invoice.number}/{other.invoices.get().secret}/").status_code == 404
    )
    Order.objects.update(erased_at=order.created_at)
    assert api.get(f"/api/orders/{order.id}/invoices/").json()[0]["url"].endswith(for_staff)
    assert [client.get(url).status_code for url in (invoice.url, for_staff)] == [404, 302]
    assert "A Buyer" in login("Viewers").get(for_staff).text


def test_the_orders_page_the_mail_and_the_admin_link_to_each(germany, client):
    order = sell(germany)
    cancel(order, actor="tests")
    germany.run()
    invoice, note = order.invoices.all()
    staff = login("Viewers")
    in_admin = staff.get(f"/admin/orders/order/{order.pk}/change/").text

    for each, subject in [(invoice, "confirmed"), (note, "cancelled")]:
        (letter,) = (sent for sent in mail.outbox if subject in sent.subject)
        assert each.url in letter.body
        assert each.url in letter.alternatives[0].content
        assert each.path in client.get(order.page_url).text
        assert f"/admin/orders/invoice/{each.pk}/change/" in in_admin
    assert invoice.number in client.get(note.url).text
    for term, count in [(order.number, 2), ("cn-000001", 1), ("nothing", 0)]:
        assert (
            len(staff.get("/admin/orders/invoice/", {"q": term}).context["cl"].result_list) == count
        )


def test_a_return_is_credited_at_its_own_rates(germany):
    order = send_off(germany, sell(germany))
    make_return(order, restock={"BOOK": 1})
    germany.run()
    make_return(order, restock={"KETTLE": 1}, shipping=True)
    germany.run()
    _, book, rest = order.invoices.all()

    assert (book.number, book.corrects, rates(book)) == (
        "CN-000001",
        "INV-000001",
        [("7", 2000, 140)],
    )
    assert listed(rest) == [("KETTLE", "19", 3570), ("shipping", "19", 306), ("shipping", "7", 184)]
    assert (rates(rest), germany.findings()) == ([SOLD[0], ("7", 172, 12)], [])


def test_goodwill_is_a_reduction_at_every_rate_and_an_exchange_has_no_credit_note(germany):
    order = send_off(germany, sell(germany))
    make_return(order, 0, restock={"BOOK": 1})
    make_return(order, 620)
    germany.run()

    assert listed(order.invoices.all()[1]) == [("reduction", "19", 388), ("reduction", "7", 232)]
    assert order.invoices.count() == 2


def test_a_cancellation_credits_what_returns_have_left(germany):
    order = sell(germany)
    make_return(order, unsent={"BOOK": 1})
    cancel(order, actor="tests")
    germany.advance(5)

    assert issued(order)[1:] == [("CN-000001", "return", 2140), ("CN-000002", "cancellation", 4060)]
    assert [line[0] for line in listed(order.invoices.last())] == ["KETTLE", "shipping", "shipping"]
    assert germany.findings() == []


def test_a_refund_made_at_the_gateway_is_credited_once_and_no_rate_twice(germany):
    order = send_off(germany, sell(germany))
    refund_outside(germany, order, 3100)
    make_return(order, restock={"KETTLE": 1})
    germany.advance(5)
    _, outside, returned = order.invoices.all()

    assert (outside.cause, outside.total, returned.total) == ("outside_refund", 3100, 3100)
    assert summed([*outside.taxes, *returned.taxes]) == order.taxes
    assert germany.findings() == []


def test_a_refund_made_at_the_gateway_before_confirmation_is_credited_then(germany):
    order = germany.place(BASKET, address=BERLIN)
    waiting = germany.run_until("create_shipment")
    refund_outside(germany, order, 1000)
    germany.execute(waiting)
    germany.advance(5)

    assert issued(order) == [("INV-000001", "sale", 6200), ("CN-000001", "outside_refund", 1000)]


def test_a_chargeback_leaves_the_sale_standing(germany):
    order = send_off(germany, sell(germany))
    bank(germany, order, "lost")

    assert (order.invoices.count(), germany.findings()) == (1, [])


def test_invoicing_costs_a_cohort_three_statements_and_one_with_no_seller(world):
    def cost(size):
        for _ in range(size):
            world.place({"CABLE": 1})
        last = world.run_until("create_shipment")
        with statements() as seen:
            world.execute(last)
        world.run()
        return sum(bool(re.search("orders_(seller|series|invoice)", sql)) for _, sql in seen)

    assert cost(20) == 1
    trading.add_seller()
    assert (cost(2), cost(40)) == (3, 3)
    assert sorted(Invoice.objects.values_list("counter", flat=True)) == list(range(1, 43))


def test_the_audit_finds_what_is_missing_or_wrong(germany, monkeypatch):
    kept, cancelled, returned = sell(germany), sell(germany), sell(germany)
    monkeypatch.setattr("orders.invoices.issuing.issue", lambda drafts: None)
    germany.clock.shift(1)
    uninvoiced = sell(germany)
    cancel(cancelled, actor="tests")
    make_return(returned, 100)
    germany.advance(5)
    Series.objects.update(last=4)
    Order.objects.filter(pk=kept.pk).update(frozen_taxes=[{"percent": "0", "net": 6200, "tax": 0}])

    assert germany.findings() == [
        "Invoices: 1 of the numbers up to 4 are gone",
        f"Order {uninvoiced.id}: is confirmed, but has no invoice",
        f"Order {kept.id}: its invoice INV-000001 shows other amounts than it does",
        f"Order {cancelled.id}: its credit notes come to 0.00 USD, but 62.00 USD goes back",
        f"Order {returned.id}: its credit notes come to 0.00 USD, but 1.00 USD goes back",
    ]
