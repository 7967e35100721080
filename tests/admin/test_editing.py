"""Saving a form changes only what the person changed."""

from datetime import UTC, datetime

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group, Permission, User
from django.urls import reverse

from catalog.models import Product, ProductGroup, ShippingMethod, TaxRate
from promotions.models import Coupon
from shop.models import ApiKey, WebhookEndpoint
from tests.admin.staff import errors, filled, login
from tests.admin.test_confirming import at_once

NOON = datetime(2099, 1, 1, 12, tzinfo=UTC)

# For each kind of form: a row, what changes elsewhere, and what the person types.
EDITS = {
    "product": (
        lambda: Product.objects.get(sku="LAPTOP"),
        {"price": 1234, "active": False, "name": "Renamed"},
        {"description": "Thin"},
    ),
    "shipping method": (
        lambda: ShippingMethod.objects.create(code="a", name="A", price=5, countries=["US", "CA"]),
        {"countries": ["DE"], "free_above": 5000},
        {"name": "Post"},
    ),
    "tax rate": (
        lambda: TaxRate.objects.create(country="US", percent=5),
        {"percent": 7, "included": True},
        {"region": "TX"},
    ),
    "coupon": (
        lambda: Coupon.objects.create(code="TEN", percent_off=10),
        {"active": False, "valid_from": NOON},
        {"max_uses": 3},
    ),
    "webhook": (
        lambda: WebhookEndpoint.objects.create(url="https://example.com/hook"),
        {"enabled": False, "types": ["order.confirmed"]},
        {"description": "Accounts"},
    ),
    "key": (
        lambda: ApiKey.objects.create_key(name="a")[0],
        {"expiry_date": NOON},
        {"revoked": True},
    ),
    "user": (
        lambda: User.objects.create_user("bob", is_staff=True, is_superuser=True),
        {"is_active": False, "is_superuser": False},
        {"first_name": "Bob"},
    ),
}


@pytest.fixture
def root(world):
    return login(superuser=True)


def address(row):
    name = f"admin:{row._meta.app_label}_{row._meta.model_name}_change"
    return reverse(name, args=[admin.utils.quote(row.pk)])


def change(row, **values):
    type(row).objects.filter(pk=row.pk).update(**values)


@pytest.mark.parametrize("kind", EDITS)
def test_what_changed_elsewhere_stays(root, kind):
    make, elsewhere, typed = EDITS[kind]
    row = make()
    form = filled(root.get(address(row)))
    change(row, **elsewhere)

    assert root.post(address(row), form | typed).status_code == 302
    row.refresh_from_db()
    assert {name: getattr(row, name) for name in elsewhere | typed} == elsewhere | typed


def test_a_permission_that_was_withdrawn_meanwhile_does_not_come_back(root):
    group = Group.objects.create(name="Helpers")
    try:
        group.permissions.set(Permission.objects.filter(codename__endswith="_order"))
        form = filled(root.get(address(group)))
        group.permissions.remove(Permission.objects.get(codename="cancel_order"))
        root.post(address(group), form | {"name": "Support"})

        held = Permission.objects.filter(group__name="Support").values_list("codename", flat=True)
        assert ("view_order" in held, "cancel_order" in held) == (True, False)
    finally:
        group.delete()  # groups outlive a test


def test_a_field_that_both_changed_is_queried_and_can_then_be_saved(root):
    laptop = Product.objects.get(sku="LAPTOP")
    form = filled(root.get(address(laptop))) | {"price": "20", "description": "Thin"}
    change(laptop, price=1500, name="Renamed")

    query = root.post(address(laptop), form)
    assert list(errors(query)) == ["price"]
    assert "changed this to “15.00”" in query.text
    assert Product.objects.get(sku="LAPTOP").price == 1500

    root.post(address(laptop), filled(query))
    laptop.refresh_from_db()
    assert (laptop.price, laptop.description, laptop.name) == (2000, "Thin", "Renamed")


def test_a_form_error_does_not_make_old_values_look_typed(root):
    laptop = Product.objects.get(sku="LAPTOP")
    change(laptop, description="two\nlines ")
    form = filled(root.get(address(laptop)))
    change(laptop, price=1500, description="New")
    faulty = root.post(address(laptop), form | {"name": ""})
    change(laptop, price=1600)

    root.post(address(laptop), filled(faulty) | {"name": "Slim"})
    laptop.refresh_from_db()
    assert (laptop.price, laptop.description, laptop.name) == (1600, "New", "Slim")


def test_the_same_change_by_both_is_no_conflict(root):
    laptop = Product.objects.get(sku="LAPTOP")
    form = filled(root.get(address(laptop)))
    change(laptop, price=1500)

    assert root.post(address(laptop), form | {"price": "15"}).status_code == 302


@pytest.fixture
def shirt(world):
    group = ProductGroup.objects.create(handle="shirt", name="Shirt")
    for size in "SML":
        group.variants.create(sku=size, name="Shirt", price=1000, options=[["Size", size]])
    return group


def prices(group):
    return dict(group.variants.values_list("sku", "price"))


def test_inline_rows_are_merged_and_queried_too(root, shirt):
    form = filled(root.get(address(shirt))) | {"variants-1-price": "12", "variants-2-price": "13"}
    shirt.variants.exclude(sku="M").update(price=1100)

    query = root.post(address(shirt), form)
    assert query.text.count("changed this to “11.00”") == 1
    root.post(address(shirt), filled(query))
    assert prices(shirt) == {"S": 1100, "M": 1200, "L": 1300}


def test_a_row_that_was_deleted_meanwhile_stays_deleted_and_the_rest_is_saved(root, shirt):
    typed = {"variants-0-price": "12", "variants-2-price": "13"}
    form = filled(root.get(address(shirt))) | typed
    shirt.variants.filter(sku="S").delete()
    shirt.variants.filter(sku="M").update(price=1100)

    query = root.post(address(shirt), form)
    assert "has removed a row" in query.text
    root.post(address(shirt), filled(query))
    assert prices(shirt) == {"M": 1100, "L": 1300}


def test_a_row_that_has_changed_is_not_deleted_unseen(root, shirt):
    form = filled(root.get(address(shirt))) | {"variants-0-DELETE": "on"}
    shirt.variants.filter(sku="S").update(price=1100)

    assert "Delete it again" in root.post(address(shirt), form).text
    assert "S" in prices(shirt)


def test_two_people_who_save_at_once_both_keep_their_edits(root):
    url, people = address(Product.objects.get(sku="LAPTOP")), [root, login("Operators", name="o")]
    edits = [{"price": "12"}, {"name": "Slim"}]
    at_once(*((p, url, filled(p.get(url)) | typed) for p, typed in zip(people, edits, strict=True)))

    assert Product.objects.values_list("price", "name").get(sku="LAPTOP") == (1200, "Slim")


@pytest.mark.embedded
@pytest.mark.parametrize("opened", ["", "[]", '{":PK": 1}', '{":PK": {"price": []}}', "[" * 5000])
def test_a_damaged_form_is_no_server_error(root, opened):
    url = address(laptop := Product.objects.get(sku="LAPTOP"))
    opened = opened.replace("PK", str(laptop.pk))
    assert root.post(url, filled(root.get(url)) | {"_opened": opened}).status_code in (200, 302)
