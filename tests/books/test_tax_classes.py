"""Rates by class and place, as the API, the admin and an order see them."""

import pytest

from catalog import tax_classes
from catalog.models import Product, TaxRate
from orders.models import Order
from shop.models import Alert
from tests.admin.staff import errors, filled, login
from tests.books.trading import BASKET, BERLIN, rates, sell
from tests.support.world import body

TAXES = [
    {"percent": "19", "net": "32.57", "tax": "6.19"},
    {"percent": "7", "net": "21.72", "tax": "1.52"},
]


def test_a_quote_and_an_order_show_each_rate_and_keep_it(germany, api):
    quoted = api.post("/api/quotes/", body(BASKET, address=BERLIN)).json()
    order = sell(germany)
    TaxRate.objects.update(percent=25, classes={})
    shown = api.get(f"/api/orders/{order.id}/").json()

    for each in (quoted, shown):
        assert (each["total"], each["tax"], each["taxes"]) == ("62.00", "7.71", TAXES)
        assert [item["tax_percent"] for item in each["items"]] == ["19", "7"]
    assert [item["tax_class"] for item in order.items] == ["standard", "reduced"]


def test_a_book_to_france_bears_the_rate_that_the_api_gave(germany, api):
    rate = {"percent": "20.0", "included": True, "on_shipping": False, "classes": {"Reduced": 5.50}}
    made = api.put("/api/tax-rates/fr/", rate)
    paris = {"city": "Paris", "region": "", "postal_code": "75001", "country": "FR"}

    assert (made.status_code, made.json()["classes"]) == (201, {"reduced": "5.5"})
    assert rates(sell(germany, {"BOOK": 1}, address=paris)) == [("5.5", 2028, 112), ("0", 490, 0)]
    assert api.put("/api/tax-rates/FR/", made.json()).status_code == 200
    assert api.put("/api/tax-rates/FR/", {"percent": "21"}).json() == made.json() | {
        "percent": "21"
    }


def test_places_are_spelt_as_addresses_spell_them_and_listed_in_order(germany, api):
    for place in ("us-texas", "US", "AT"):
        assert api.put(f"/api/tax-rates/{place}/", {"percent": "8.25"}).status_code == 201
    first = api.get("/api/tax-rates/?limit=3").json()
    listed = first["results"] + api.get(first["next"]).json()["results"]

    assert [rate["place"] for rate in listed] == ["AT", "DE", "US", "US-TX"]
    assert api.get("/api/tax-rates/US-TX/").json() == listed[-1]
    assert [api.get(f"/api/tax-rates/{p}/").status_code for p in ("US-CA", "XX")] == [404, 404]


@pytest.mark.parametrize(
    ("place", "change", "field"),
    [
        ("XX", {}, "place"),
        ("US-Atlantis", {}, "place"),
        ("FR", {"percent": "101"}, "percent"),
        ("FR", {"classes": {"reduced": "-1"}}, "classes.reduced"),
        ("FR", {"classes": {"standard": "7"}}, "classes"),
        ("FR", {"classes": {"a b": "7"}}, "classes"),
        ("FR", {"classes": {"food": "7", "Food": "5"}}, "classes"),
    ],
)
def test_a_bad_rate_is_refused_by_field(api, place, change, field):
    reply = api.put(f"/api/tax-rates/{place}/", {"percent": "20"} | change)

    assert (reply.status_code, reply.json()["errors"][0]["field"]) == (400, field)
    assert not TaxRate.objects.exists()


def test_staff_type_classes_as_they_write_numbers(germany):
    staff, url = login("Operators"), f"/admin/catalog/taxrate/{TaxRate.objects.get().pk}/change/"
    form = filled(staff.get(url))

    assert form["classes"] == ["reduced: 7"]
    assert "classes" in errors(staff.post(url, form | {"classes": "reduced 7"}))
    assert "classes" in errors(staff.post(url, form | {"classes": "reduced: 700"}))
    staff.post(url, form | {"classes": "Reduced: 5,5 %\r\n\r\nfood: 2.10"})
    assert TaxRate.objects.get().classes == {"reduced": "5.5", "food": "2.1"}


def test_a_slip_for_a_known_class_is_refused(germany, api):
    def put(name):
        return api.put("/api/products/BOOK/", {"name": "Book", "price": "1", "tax_class": name})

    staff = login("Operators")
    url = f"/admin/catalog/product/{Product.objects.get(sku='BOOK').pk}/change/"

    assert "Did you mean reduced?" in put("reducd").json()["detail"]
    assert "tax_class" in errors(staff.post(url, filled(staff.get(url)) | {"tax_class": "books"}))
    assert put("books").status_code == 200
    assert filled(staff.get(url))["tax_class"] == ["books"]


def test_a_class_that_no_rate_names_is_reported_once(germany):
    tax_classes.alert()
    assert not Alert.objects.exists()

    TaxRate.objects.update(classes={"reducd": "7"})
    tax_classes.alert()
    tax_classes.alert()

    assert "No tax rate names the class “reduced”" in Alert.objects.get().message
    assert Alert.objects.get().message in login("Viewers").get("/admin/catalog/taxrate/").text


@pytest.mark.parametrize("percent", ["0", "5.5", "8.25", "8.875", "19"])
@pytest.mark.parametrize("included", [False, True])
@pytest.mark.parametrize("on_shipping", [False, True])
def test_an_order_from_before_rates_were_recorded_still_shows_its_own(
    germany, percent, included, on_shipping
):
    TaxRate.objects.update(percent=percent, included=included, on_shipping=on_shipping)
    order = sell(germany, {"KETTLE": 7})
    items = [{k: v for k, v in order.items[0].items() if not k.startswith("tax_")}]
    Order.objects.update(frozen_taxes=None, items=items)
    stored = germany.fresh(order)

    assert (stored.taxes, stored.lines[0]["tax_percent"]) == (order.taxes, percent)
