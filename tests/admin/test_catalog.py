import pytest
from django.contrib.admin.models import LogEntry

from catalog.admin.products import ProductForm
from catalog.models import Product, ShippingMethod, TaxRate
from tests.admin.staff import errors, login
from tests.catalog.goods import product_form

PRODUCTS = "/admin/catalog/product/"
METHODS = "/admin/catalog/shippingmethod/"
RATES = "/admin/catalog/taxrate/"
NO_IMAGES = {"images-TOTAL_FORMS": 0, "images-INITIAL_FORMS": 0}
MUG = {"sku": "MUG", "name": "Mug", "price": "19.99", "active": "on"} | NO_IMAGES


def test_prices_are_typed_and_shown_in_major_units(operator):
    operator.post(f"{PRODUCTS}add/", MUG)
    mug = Product.objects.get(sku="MUG")
    assert mug.price == 1999
    assert "$19.99" in operator.get(PRODUCTS, {"q": "mug"}).text
    assert 'value="19.99"' in operator.get(f"{PRODUCTS}{mug.pk}/change/").text
    assert "$19.99" in login("Viewers").get(f"{PRODUCTS}{mug.pk}/change/").text


@pytest.mark.parametrize("price", ["19.999", "-1", "1e30", "NaN", ""])
def test_a_price_is_never_rounded_or_guessed(operator, price):
    assert list(errors(operator.post(f"{PRODUCTS}add/", MUG | {"price": price}))) == ["price"]


def test_a_sku_is_fixed_once_the_product_exists(operator):
    laptop = Product.objects.get(sku="LAPTOP")
    operator.post(f"{PRODUCTS}{laptop.pk}/change/", MUG)
    laptop.refresh_from_db()
    assert (laptop.sku, laptop.name) == ("LAPTOP", "Mug")


def test_losing_a_race_to_add_a_sku_is_a_form_error(operator, monkeypatch):
    def too_early_to_see_it(form):
        monkeypatch.delattr(ProductForm, "validate_unique")

    monkeypatch.setattr(ProductForm, "validate_unique", too_early_to_see_it, raising=False)
    page = operator.post(f"{PRODUCTS}add/", MUG | {"sku": "LAPTOP"})
    assert "already exists" in errors(page)["sku"]


def test_changes_and_deletions_are_logged_in_another_database(operator):
    operator.post(f"{PRODUCTS}add/", MUG)
    page = f"{PRODUCTS}{Product.objects.get(sku='MUG').pk}/"
    product_form(operator, "MUG")(name="Cup")
    assert "Changed Name." in operator.get(f"{page}history/").text
    assert "Cup (MUG)" in operator.get(f"{page}delete/").text
    operator.post(f"{page}delete/", {"post": "yes"})
    assert not Product.objects.filter(sku="MUG").exists()
    assert [entry.action_flag for entry in LogEntry.objects.order_by("pk")] == [1, 2, 3]


def test_a_shipping_method_stores_its_countries_in_upper_case(operator):
    post = {"code": "post", "name": "Post", "price": "4.90", "active": "on"}
    assert "countries" in errors(operator.post(f"{METHODS}add/", post))
    assert "countries" in errors(operator.post(f"{METHODS}add/", post | {"countries": ["XX"]}))
    operator.post(f"{METHODS}add/", post | {"countries": ["us", "CA", "US"]})
    method = ShippingMethod.objects.get(code="post")
    assert (method.countries, method.price, method.free_above) == (["CA", "US"], 490, None)
    assert '<option value="CA" selected>' in operator.get(f"{METHODS}{method.pk}/change/").text


def test_a_tax_rate_is_stored_as_addresses_spell_its_region_and_only_once(operator):
    texas = {"country": "US", "region": "texas", "percent": "8.25"}
    operator.post(f"{RATES}add/", texas)
    assert str(TaxRate.objects.get()) == "8.25% in US TX"
    assert "already exists" in operator.post(f"{RATES}add/", texas | {"region": "TX"}).text
    assert "region" in errors(operator.post(f"{RATES}add/", texas | {"region": "Atlantis"}))
    assert "percent" in errors(operator.post(f"{RATES}add/", texas | {"percent": "101"}))
    assert "country" in errors(operator.post(f"{RATES}add/", texas | {"country": ""}))
