"""Amounts, percentages and counts, as people type them."""

from decimal import Decimal

import pytest
from django.contrib import admin
from django.urls import reverse

from catalog.models import Product, TaxRate
from promotions.models import Coupon
from tests.admin.staff import errors, filled, login, send

pytestmark = pytest.mark.embedded

ADJUST = "/admin/inventory/stock/LAPTOP/do/adjust/"


def save(client, url, **fields):
    return client.post(url, filled(client.get(url)) | fields)


@pytest.fixture
def laptop(world):
    return f"/admin/catalog/product/{Product.objects.get(sku='LAPTOP').pk}/change/"


def price():
    return Product.objects.get(sku="LAPTOP").price


def test_a_price_is_read_with_either_decimal_mark(operator, laptop):
    typed = {"19,99": 1999, "1,851.08": 185108, "1.851,07": 185107, " $5 ": 500, "1 200": 120000}
    for text, amount in typed.items():
        save(operator, laptop, price=text)
        assert price() == amount, text


@pytest.mark.parametrize("text", ["1,234", "1.234"])
def test_a_price_with_two_readings_is_queried(operator, laptop, text):
    before = price()
    assert "may mean 1234 or 1.234" in errors(save(operator, laptop, price=text))["price"]
    assert price() == before


@pytest.mark.parametrize("currency", ["KWD", "JPY", "CLP", "EUR"])
def test_a_form_reads_what_it_wrote(operator, laptop, settings, currency):
    settings.SHOP_CURRENCY = currency
    Product.objects.update(price=1250, currency=currency)
    assert save(operator, laptop, name="Another name").status_code == 302
    assert price() == 1250


def test_a_coupon_takes_an_amount_and_a_limit(operator):
    save(operator, "/admin/promotions/coupon/add/", code="A", amount_off="5,00", max_uses="1,000")
    assert Coupon.objects.values_list("amount_off", "max_uses").get() == (500, 1000)


@pytest.mark.parametrize("text", ["8.875", "8,875", "8,875 %"])
def test_a_percentage_has_no_thousands(operator, text):
    save(operator, "/admin/catalog/taxrate/add/", country="US", percent=text)
    assert TaxRate.objects.get().percent == Decimal("8.875")


@pytest.mark.parametrize(
    ("text", "left"), [("+1,200", 1210), ("\u22123", 7), ("- 3", 7), ("2,0", 12)]
)
def test_a_change_may_be_signed_and_grouped(world, operator, text, left):
    send(operator, ADJUST, change=text, reason="Counted")
    assert world.stock("LAPTOP") == (left, 0)


@pytest.mark.parametrize("text", ["1,5", "1.000", "--3", "+", "3 boxes", "²"])
def test_a_count_is_never_guessed(world, operator, text):
    assert list(errors(send(operator, ADJUST, change=text, reason="Counted"))) == ["change"]


def test_no_form_has_a_number_input_which_would_drop_a_comma(world):
    root, opened = login(superuser=True), 0
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist"
        page = root.get(f"{reverse(name)}add/")
        opened += page.status_code == 200
        assert 'type="number"' not in page.text, model
    assert opened >= 8
