"""Parcels and labels, as staff and buyers see them."""

import pytest
from django.core import mail
from django.test import Client

from orders.models import LabelPurchase
from shipping import contract as shipping
from tests.admin.staff import choose, errors, filled, login, send
from tests.shipping.warehouse import buy_label, correct, dispatch, shipment, statuses, url

QUEUE = "/admin/shipping/shipment/"


@pytest.fixture
def wanda(world):
    return login("Warehouse", name="wanda")


def do(order, operation):
    return f"{QUEUE}{order.id}/do/{operation}/"


def submit(client, url, **changes):
    return client.post(url, filled(client.get(url)) | changes)


def slips(client, order, rest=""):
    return client.get(f"{QUEUE}{order.id}/slip/{rest}").text.split("<article>")[1:]


def test_what_is_left_out_of_a_parcel_stays_in_the_queue(wanda, order):
    too_many = submit(wanda, do(order, "dispatch"), tracking_number="T1", units_0="3")
    assert "units_0" in errors(too_many)
    nothing = submit(wanda, do(order, "dispatch"), tracking_number="T1", units_0="0", units_1="")
    assert "at least one unit" in nothing.text
    submit(wanda, do(order, "dispatch"), tracking_number="T1", units_1="0")

    assert shipment(order).sent == {"A": 2}
    assert "Partly dispatched</td>" in wanda.get(QUEUE).text
    ((left,), (gone,)) = slips(wanda, order), slips(wanda, order, "1/")
    assert ("<small>B<" in left, "<small>A<" in left) == (True, False)
    assert ("<small>B<" in gone, "<small>A<" in gone, "T1" in gone) == (False, True, True)
    assert wanda.get(f"{QUEUE}{order.id}/slip/2/").status_code == 404


@pytest.mark.parametrize("operation", ["dispatch", "correct"])
def test_another_orders_tracking_number_is_queried(world, api, wanda, order, operation):
    other = world.buy({"A": 1})
    dispatch(api, other, "SAME")
    dispatch(api, order, A=1)
    url = do(order, operation)
    queried = submit(wanda, url, tracking_number="SAME")
    assert f"Parcel 1 of order {other.number} has" in errors(queried)["tracking_number"]
    again = wanda.post(url, filled(queried))
    assert "tracking_number" in errors(again)

    assert 'type="checkbox" name="shared" value="SAME"' in again.text
    assert wanda.post(url, filled(again) | {"shared": "SAME"}).status_code == 302
    assert shipment(order).parcels[-1].tracking_number == "SAME"


def test_a_number_that_was_corrected_is_queried_before_it_makes_another_parcel(api, wanda, order):
    dispatch(api, order, A=1)
    api.patch(url(order, "parcels/1/"), {"tracking_number": "T9"})
    queried = submit(wanda, do(order, "dispatch"), tracking_number="T1", units_1="0")
    assert "Parcel 1 left with that number" in errors(queried)["tracking_number"]
    assert shipment(order).sent == {"A": 1}

    wanda.post(do(order, "dispatch"), filled(queried) | {"shared": "T1"})
    assert [each.tracking_number for each in shipment(order).parcels] == ["T9", "T1"]


def test_a_form_opened_on_the_old_address_sends_nothing(api, wanda, order):
    form = filled(wanda.get(do(order, "dispatch"))) | {"tracking_number": "T1"}
    correct(api, order, line1="2 Side St")

    assert "2 Side St" in wanda.post(do(order, "dispatch"), form).text
    assert shipment(order).status == "ready"


def test_labels_are_bought_printed_and_used_from_the_queue(world, wanda, order):
    for units in ({"units_1": "0"}, {}):
        submit(wanda, do(order, "buy_label"), **units)
        world.advance(1)
    first, second = (label.tracking_number for label in shipping.label_holdings([order.id]))
    assert "Print label" in wanda.get(QUEUE).text
    assert choose(wanda, QUEUE, "print_labels", [order.id]).text.count("<img") == 2
    assert [first in each for each in slips(wanda, order)] == [True, False]

    submit(wanda, do(order, "dispatch"), tracking_number=second)
    assert shipment(order).sent == {"B": 1}
    shipping.hold(order.id, actor="tests", reason="Fraud?")
    assert "<img" not in wanda.get(f"{QUEUE}{order.id}/label/").text
    submit(wanda, do(order, "void_label"))
    world.run()
    assert statuses(order) == ["voided", "used"]


def test_the_console_shows_parcels_and_labels_and_finds_partly_dispatched(world, api, order):
    ann, whole = login("Operators"), world.buy({"A": 1})
    label = buy_label(world, api, order, B=1)
    dispatch(api, order, A=1)
    dispatch(api, whole, "T2")
    world.run()

    page = ann.get(f"/admin/orders/order/{order.pk}/change/").text
    saga = f"/admin/orders/labelpurchase/{LabelPurchase.objects.get().pk}/change/"
    for text in ("Parcel 1 left", label["tracking_number"], "Open at carrier", saga):
        assert text in page
    assert f"/admin/orders/order/{order.pk}/" in ann.get(saga).text
    listed = ann.get("/admin/orders/order/", {"delivery": "partly"})
    assert list(listed.context["cl"].result_list) == [order]
    assert "Partly dispatched</td>" in listed.text
    for where in ("orders/?partly_dispatched=true", "shipments/?status=partly_dispatched"):
        assert len(api.get(f"/api/{where}").json()["results"]) == 1


def test_staff_correct_an_address(world, order):
    ann, url = login("Operators"), f"/admin/orders/order/{order.pk}/do/readdress/"
    assert "postal_code" in errors(submit(ann, url, postal_code="x"))
    assert submit(ann, url, line1=" 2  Side St").status_code == 302

    assert shipment(order).address == order.address | {"line1": "2 Side St"}
    assert send(login("Viewers", name="vi"), url).status_code == 403


def test_the_order_follows_its_first_parcel_and_lists_them_all(world, api, order):
    def shown():
        world.run()
        return api.get(f"/api/orders/{order.id}/").json()

    assert shown()["parcels"] == []
    dispatch(api, order, A=1)
    dispatch(api, order, "T2", B=1)
    api.post(url(order, "deliver/"), {"parcel": 2})
    assert shown()["delivery"] == {"status": "dispatched", "tracking_number": "T1"}
    api.patch(url(order, "parcels/1/"), {"tracking_number": "T9"})
    api.post(url(order, "deliver/"))

    assert shown()["delivery"] == {"status": "delivered", "tracking_number": "T9"}
    assert shown()["parcels"] == api.get(url(order)).json()["parcels"]
    page = Client().get(order.page_url).text
    assert all(text in page for text in ("T9", "T2", "Partly dispatched", "Parcel 2"))


def test_each_parcel_has_a_mail_with_its_own_lines(world, api, order):
    def sent_for(action):
        mail.outbox.clear()
        action()
        world.run()
        (message,) = mail.outbox
        return f"{message.subject}\n{message.body}"

    assert "2 Side St" in sent_for(lambda: correct(api, order, line1="2 Side St"))
    first = sent_for(lambda: dispatch(api, order, A=1))
    assert ("1 x Product A" in first, "Product B" in first, "rest" in first) == (True, False, True)
    last = sent_for(lambda: dispatch(api, order, "T2"))
    assert ("1 x Product B" in last, "T2" in last, "rest will" in last) == (True, True, False)
    assert "T9" in sent_for(lambda: api.patch(url(order, "parcels/2/"), {"tracking_number": "T9"}))
