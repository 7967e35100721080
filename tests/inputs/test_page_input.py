"""Each field and parameter of the storefront, the sandbox's page and the admin, in turn."""

from urllib.parse import urlsplit

import pytest
from django.contrib import admin
from django.test import Client
from django.urls import reverse

from promotions.models import Coupon
from shop.admin.base import ShopAdmin
from shop.admin.operations import On
from tests.inputs.hostile import DATES, NUMBERS, STRINGS, TEXTS, Fields, Sender, encode
from tests.support.shoppers import DETAILS

HUGE = NUMBERS[0]
# An admin page is slow to draw, so each box gets what is most likely to get past its checks.
BY_KIND = {
    "number": [HUGE, "NaN"],
    "date": DATES[2:],
    "checkbox": [],
    "select": [HUGE],
    "hidden": [HUGE],
}
LOOKUPS = {"in": HUGE, "range": "1", "regex": "(", "year": HUGE, "gte": DATES[0], "isnull": "x"}


def page_url(model, page, *args):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{page}", args=args)


def test_no_input_crashes_the_storefront_or_the_sandbox(shop, monkeypatch):
    monkeypatch.setattr("orders.waiting.LONGEST_WAIT_SECONDS", 0)
    sandbox = urlsplit(shop.unpaid.action_url).path
    returning = urlsplit(shop.returning.page_url).path
    with Sender(Client()) as sender:
        for value in STRINGS:
            for name in ("q", "page", "after", "before"):
                sender.get("/", {name: value})
            sender.get("/orders/", {"page": value})
            for prefix in ("products", "media/products", "sandbox", "static"):
                sender.send("GET", f"/{prefix}/{encode({'': value})[1:]}/")
            sender.send("GET", f"/media/products/{encode({'': value})[1:]}")
            sender.post(sandbox, {"choice": value})
            for name in ("key", "quantity_0", "reason"):
                sender.post(f"{returning}return/", {"key": 1, "quantity_0": 1, name: value})
            for url in ("/cart/add/", "/cart/set/"):
                sender.post(url, {"sku": value, "quantity": 0})
                sender.post(url, {"sku": "CABLE", "quantity": value})
        sender.post("/cart/set/", {"sku": "CABLE", "quantity": 1})
        review = sender.post("/checkout/", DETAILS | {"update": ""})
        valid = Fields(review.text).values | DETAILS
        for name in valid:
            for value in [*TEXTS, HUGE]:
                sender.post("/checkout/", valid | {name: value})
    assert {200, 302, 400, 404} <= sender.statuses


def test_no_query_crashes_an_admin_list(root):
    request, kinds = root.get("/admin/jsi18n/").wsgi_request, set()
    with Sender(root) as sender:
        for model, page in admin.site._registry.items():
            url = page_url(model, "changelist")
            listing = (root.get(url).context or {}).get("cl")
            specs = listing.filter_specs if listing else []
            for name in [name for spec in specs for name in spec.expected_parameters()]:
                for value in (HUGE, DATES[0]):
                    sender.get(url, {name: value})
            for value in (HUGE, "² " * 100, "a " * 1500, "a" * 60_000):
                sender.get(url, {"q": value, "o": value, "p": value})
            for field in model._meta.concrete_fields if listing else ():
                if field.get_internal_type() not in kinds:
                    kinds.add(field.get_internal_type())
                    for lookup, value in LOOKUPS.items():
                        sender.get(url, {f"{field.name}__{lookup}": value})
            for action in list(page.get_actions(request))[:1]:
                for key in (HUGE, "x"):
                    sender.post(url, {"action": action, "index": 0, "_selected_action": key})
            for key in (HUGE, "_00"):
                sender.send("GET", f"{url}{key}/change/")
        for value in DATES:
            sender.get("/admin/orders/order/export/", {"first": value, "last": value})
        for value in (HUGE, TEXTS[1]):
            sender.get("/admin/", {"period": value})
    assert {200, 302, 400} <= sender.statuses


def admin_forms(shop):
    yield from ("/admin/password_change/", f"/admin/catalog/upload/{shop.upload}/")
    for model, page in admin.site._registry.items():
        if model._meta.model_name == "upload":
            continue
        chosen = {"order": shop.sent, "group": shop.group}.get(model._meta.model_name)
        row = chosen or model._default_manager.order_by("pk").first()
        yield page_url(model, "change", row.pk) if row else page_url(model, "add")
        if isinstance(page, ShopAdmin):
            yield page.url("add")
            yield from (page.url(op.name) for op in page.operations(On.NOTHING))
            yield from (page.url(op.name, row) for op in page.operations(On.OBJECT, On.SELECTION))


@pytest.mark.long
def test_no_value_crashes_an_admin_form(shop, root):
    tried = set()
    with Sender(root) as sender:
        for url in admin_forms(shop):
            form = Fields(root.get(url).text)
            sender.post(url, dict.fromkeys(form.kinds, TEXTS[0]))
            for name, kind in form.kinds.items():
                if "__prefix__" in name:  # the pattern for a new row, which is never read
                    continue
                tried.add(name)
                for value in BY_KIND.get(kind, [HUGE * 100, "ß" * 64]):
                    time = {f"{name[:-1]}1": "23:59:59"} if kind == "date" else {}
                    sender.post(url, form.values | time | {name: value})
    assert {"price", "percent_off", "change", "amount", "tracking_number"} <= tried
    assert {200, 302, 400} <= sender.statuses


def test_no_value_crashes_the_login(shop):
    with Sender(Client()) as sender:
        for name in ("username", "password", "next"):
            for value in [*TEXTS, "http://["]:
                sender.post("/admin/login/", {"username": "a", "password": "b", name: value})
    assert 200 in sender.statuses


def test_a_time_that_another_zone_could_not_show_is_refused(root, api, settings):
    settings.TIME_ZONE = "America/Chicago"
    url = page_url(Coupon, "change", Coupon.objects.get().pk)
    typed = {"valid_until_0": "9999-12-31", "valid_until_1": "23:59:59"}
    for reply in (
        root.post(url, Fields(root.get(url).text).values | typed),
        api.put("/api/coupons/TEN/", {"valid_from": "0001-01-01T00:00:00Z"}),
    ):
        assert "The year must be from 1900 to 9000." in reply.text
