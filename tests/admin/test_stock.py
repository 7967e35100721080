import pytest

from catalog.models import Product
from inventory.models import Movement
from tests.admin.staff import errors, hidden, login, send

STOCK = "/admin/inventory/stock/"
ADJUST = f"{STOCK}LAPTOP/do/adjust/"


@pytest.fixture
def wanda(world):
    return login("Warehouse", name="wanda")


def test_an_adjustment_counts_once_however_often_its_form_is_sent(world, wanda):
    form = hidden(wanda.get(ADJUST)) | {"change": "+5", "reason": "Delivery"}
    assert "LAPTOP was adjusted by +5" in wanda.post(ADJUST, form, follow=True).text
    assert "Already done: LAPTOP was adjusted by +5" in wanda.post(ADJUST, form, follow=True).text
    assert "already sent" in wanda.post(ADJUST, form | {"change": 6}).text
    assert world.stock("LAPTOP") == (15, 0)
    assert Movement.objects.get(reason="Delivery").actor == "staff:wanda"

    send(wanda, ADJUST, change=5, reason="Delivery")
    assert world.stock("LAPTOP") == (20, 0)
    assert world.findings() == []


def test_reserved_units_cannot_be_removed(world, wanda):
    world.buy({"LAPTOP": 1})
    assert "1 of them reserved for orders" in send(wanda, ADJUST, change=-10, reason="Lost").text
    assert world.stock("LAPTOP") == (9, 1)


@pytest.mark.parametrize(
    "fault", [{"change": 0}, {"change": "1.5"}, {"change": 10**30}, {"reason": ""}]
)
def test_a_faulty_adjustment_names_its_field(world, wanda, fault):
    page = send(wanda, ADJUST, **{"change": 1, "reason": "Found"} | fault)
    assert list(errors(page)) == list(fault)
    assert world.stock("LAPTOP") == (10, 0)


@pytest.mark.parametrize("sku", ["NEW", "add", "a_5F b?#%41é"])
def test_a_sku_without_a_row_can_be_stocked_and_then_has_a_page(world, wanda, sku):
    Product.objects.create(sku=sku, name="New", price=1)
    (button,) = wanda.get(STOCK, {"sku": sku}).context["buttons"]
    assert wanda.get(button[1]).context["form"]["sku"].value() == sku
    send(wanda, button[1], sku=f" {sku} ", change=7, reason="First delivery")
    assert world.stock(sku) == (7, 0)

    listing = wanda.get(STOCK, {"sku": sku}).context["cl"]
    buttons = dict(wanda.get(listing.url_for_result(listing.result_list[0])).context["buttons"])
    send(wanda, buttons["Adjust"], change=-2, reason="Damaged")
    movements = wanda.get(buttons["Movements"]).context["cl"].result_list
    assert [movement.available for movement in movements] == [-2, 7]
