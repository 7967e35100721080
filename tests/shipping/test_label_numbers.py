"""A slip in a label's number never voids postage that is on a parcel."""

import pytest

from shipping import fulfilment
from shop.models import Alert
from tests.admin.staff import errors, filled, login
from tests.shipping.warehouse import buy_label, dispatch, later, shipment, statuses

SLIPS = {
    "wrong": lambda number: number[:-1] + "X",
    "left out": lambda number: number[:5] + number[6:],
    "doubled": lambda number: number + number[-1],
    "swapped": lambda number: number[:2] + number[3] + number[2] + number[4:],
}


@pytest.fixture
def number(world, api, order):
    return buy_label(world, api, order)["tracking_number"]


def correct(order, number):
    fulfilment.correct_tracking_number(order.id, 1, tracking_number=number, actor="tests")


@pytest.mark.parametrize("slip", SLIPS)
def test_a_number_that_is_nearly_a_labels_is_refused(api, order, number, slip):
    reply = dispatch(api, order, SLIPS[slip](number))

    assert (reply.status_code, number in reply.text) == (409, True)
    assert (statuses(order), len(shipment(order).parcels)) == (["ready"], 0)


def test_once_the_label_is_voided_such_a_number_is_taken(api, order, number):
    (label,) = api.get(f"/api/shipments/{order.id}/").json()["labels"]
    api.post(f"/api/shipments/{order.id}/labels/{label['id']}/void/")

    assert dispatch(api, order, SLIPS["wrong"](number)).status_code == 200


def test_case_and_spaces_make_no_other_number(api, order, number):
    typed = f"{number[:4]} {number[4:8]}-{number[8:]}".lower()

    assert [dispatch(api, order, typed).status_code for _ in range(2)] == [200, 200]
    assert statuses(order) == ["used"]
    assert [parcel.tracking_number for parcel in shipment(order).parcels] == [number]


def test_the_admin_queries_any_other_number_while_a_label_is_ready(order, number):
    wanda, url = login("Warehouse"), f"/admin/shipping/shipment/{order.id}/do/dispatch/"
    queried = wanda.post(url, filled(wanda.get(url)) | {"tracking_number": "T1"})
    assert "is voided" in errors(queried)["tracking_number"]
    assert statuses(order) == ["ready"]

    assert wanda.post(url, filled(queried) | {"shared": "T1"}).status_code == 302
    assert statuses(order) == ["voiding"]


def test_a_parcel_that_is_corrected_to_a_labels_number_uses_that_label(world, api, order):
    label = buy_label(world, api, order, A=1)
    dispatch(api, order, "T1", A=1)
    correct(order, label["tracking_number"].lower())
    dispatch(api, order, "T2")

    assert (later(world), statuses(order)) == ([], ["used"])


def test_an_operator_hears_if_that_label_has_been_voided(world, api, order, number):
    dispatch(api, order, "T1")
    world.run()
    correct(order, number)

    assert shipment(order).parcels[0].tracking_number == number
    assert "label was withdrawn" in Alert.objects.get().message
