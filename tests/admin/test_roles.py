"""Each ready-made group can do its own work and no other, in the admin and the API alike."""

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.management import _get_all_permissions
from django.contrib.auth.models import Group, Permission
from django.core.management import call_command

from backoffice.roles import ROLES
from catalog.models import Product
from shop.admin.base import ShopAdmin
from shop.admin.operations import On
from tests.admin.staff import choose, hidden, letters, login

EVERYONE = {"Viewers", "Warehouse", "Operators"}
OFFICE = {"Viewers", "Operators"}
FLOOR = {"Warehouse", "Operators"}
OPERATORS = {"Operators"}
NOBODY = set()

# Who may, then the same work in the admin and in the API.
WORK = [
    (EVERYONE, "GET /admin/catalog/product/"),
    (EVERYONE, "GET /admin/inventory/stock/", "GET /api/stock/"),
    (EVERYONE, "GET /admin/shipping/shipment/{id}/slip/", "GET /api/shipments/{id}/"),
    (OFFICE, "GET /admin/payments/payment/{id}/change/", "GET /api/payments/{id}/"),
    (OFFICE, "GET /admin/orders/order/{number}/change/", "GET /api/orders/{id}/"),
    (OFFICE, "GET /admin/orders/order/", "GET /api/orders/"),
    (OFFICE, "GET /admin/orders/auditrun/", "GET /admin/outbox/"),
    (OFFICE, "GET /admin/promotions/coupon/", "GET /api/coupons/"),
    (OFFICE, "GET /admin/shop/delivery/", "GET /admin/shop/alert/"),
    (FLOOR, "POST /admin/inventory/stock/CABLE/do/adjust/", "POST /api/stock/CABLE/adjustments/"),
    (FLOOR, "POST /admin/inventory/stock/do/adjust_any/", "PUT /api/stock/CABLE/"),
    (
        FLOOR,
        "POST /admin/shipping/shipment/{id}/do/dispatch/",
        "POST /api/shipments/{id}/dispatch/",
    ),
    (FLOOR, "POST /admin/shipping/shipment/{id}/do/deliver/", "POST /api/shipments/{id}/deliver/"),
    (OPERATORS, "POST /admin/catalog/product/{product}/change/", "PUT /api/products/NEW/"),
    (OPERATORS, "POST /admin/catalog/shippingmethod/add/", "PUT /api/shipping-methods/post/"),
    (OPERATORS, "POST /admin/catalog/taxrate/add/"),
    (OPERATORS, "POST /admin/promotions/coupon/add/", "PUT /api/coupons/TEN/"),
    (
        OPERATORS,
        "POST /admin/promotions/account/do/adjust_any/",
        "POST /api/points/C001/adjustments/",
    ),
    (OPERATORS, "POST /admin/shop/delivery/{letter}/do/replay/"),
    (OPERATORS, "POST /admin/shop/delivery/{letter}/do/discard/"),
    (OPERATORS, "GET /admin/shop/apikey/", "POST /admin/shop/apikey/add/"),
    (OPERATORS, "GET /admin/shop/webhookendpoint/", "GET /api/webhooks/"),
    (OPERATORS, "POST /admin/shop/webhookendpoint/add/", "POST /api/webhooks/"),
    (OPERATORS, "POST /api/orders/"),
    (OPERATORS, "POST /admin/orders/order/{number}/do/cancel/", "POST /api/orders/{id}/cancel/"),
    *(
        (OPERATORS, f"POST /admin/orders/order/{{number}}/do/{name}/")
        for name in ("retry", "take_over", "record", "hand_back", "accept_return", "dismiss")
    ),
    (OPERATORS, "GET /admin/orders/order/export/"),
    (
        NOBODY,
        "POST /admin/orders/order/{number}/change/",
        "POST /admin/orders/order/{number}/delete/",
    ),
    (NOBODY, "GET /admin/auth/user/", "POST /admin/auth/group/add/"),
    (NOBODY, "POST /admin/django_celery_beat/periodictask/add/", "GET /admin/axes/accessattempt/"),
]


def held(group):
    return set(Group.objects.get(name=group).permissions.values_list("codename", flat=True))


@pytest.mark.parametrize("role", [*sorted(EVERYONE), None])
def test_a_role_does_its_own_work_and_no_other(world, role):
    order = world.buy()
    keys = {"id": order.id, "number": order.number, "letter": letters(1)[0].pk}
    keys["product"] = Product.objects.get(sku="CABLE").pk
    client = login(*filter(None, [role]))
    for allowed, *requests in WORK:
        for request in requests:
            method, url = request.format(**keys).split()
            status = client.generic(method, url).status_code
            # The forms are empty, so being told what is wrong with one is being let in.
            assert status in ({200, 202, 400, 409} if role in allowed else {403}), request


@pytest.mark.parametrize("role", ["Viewers", "Warehouse"])
def test_a_list_action_is_no_way_round_a_permission(world, role):
    order = world.buy()
    form = {"action": "cancel", "_selected_action": order.number, "reason": "Because"}
    olga = login("Operators", name="olga")
    form |= hidden(choose(olga, "/admin/orders/order/", "cancel", [order.number]))
    login(role).post("/admin/orders/order/", form)
    world.run()
    assert world.fresh(order).status == "confirmed"
    olga.post("/admin/orders/order/", form)
    world.run()
    assert world.fresh(order).status == "cancelled"


@pytest.mark.parametrize(
    ("role", "kinds"),
    [("Viewers", []), ("Warehouse", ["stock"]), ("Operators", ["products", "stock"])],
)
def test_a_role_imports_only_what_it_may_change(world, role, kinds):
    form = login(role).get("/admin/catalog/upload/").context["form"]
    assert [kind for kind, _ in (form.fields["kind"].choices if form else ())] == kinds


def test_libraries_pages_are_listed_for_superusers_only(world):
    def listed(client):
        return {app["app_label"] for app in client.get("/admin/").context["available_apps"]}

    hidden = listed(login(superuser=True, name="root")) - listed(login(*ROLES))
    assert hidden == {"auth", "axes", "django_celery_beat"}


def test_every_permission_exists_though_its_model_lives_in_another_database(empty_databases):
    stored = Permission.objects.values_list("content_type__app_label", "codename")
    declared = {
        (model._meta.app_label, codename)
        for model in apps.get_models()
        for codename, _ in _get_all_permissions(model._meta)
    }
    asked_for = {
        tuple(operation.permission.split("."))
        for page in admin.site._registry.values()
        if isinstance(page, ShopAdmin)
        for operation in page.operations(*On)
    }
    assert asked_for <= declared <= set(stored)


def test_viewers_can_only_view(empty_databases):
    assert {codename.partition("_")[0] for codename in held("Viewers")} == {"view"}


def test_migrating_again_restores_the_groups_and_keeps_what_an_owner_added(empty_databases):
    before = {role: held(role) for role in ROLES}
    extra = Permission.objects.get(codename="view_order")
    warehouse = Group.objects.get(name="Warehouse")
    warehouse.permissions.add(extra)
    Group.objects.get(name="Viewers").delete()
    Permission.objects.get(codename="cancel_order").delete()
    try:
        call_command("migrate", database="default", verbosity=0, skip_checks=True)
        assert "view_order" in held("Warehouse")
    finally:
        warehouse.permissions.remove(extra)  # groups outlive a test
    assert {role: held(role) for role in ROLES} == before
