"""Double click, reload, Back and a stale page, in Chromium, for every operation that the admin has.

A new operation fails here until `scenarios.py` says how to reach it.
"""

import pytest
from playwright.sync_api import expect

from catalog.models import Product
from orders.models import Order
from promotions.models import Coupon
from shop.models import ApiKey, WebhookEndpoint
from tests.console.operations import count_runs, operations, scenario
from tests.support.browser import follow, next_page

pytestmark = pytest.mark.embedded

SUBMIT = "#content-main form [type=submit].default"


def fill(page, fields):
    if page.locator("[name=reason]").count():
        fields = {"reason": "Because."} | fields
    for name, value in fields.items():
        control = page.locator(f"#content-main [name={name}]")
        if control.first.get_attribute("type") == "radio":
            control.and_(page.locator(f"[value={value}]")).check()
        else:
            control.set_checked(value) if isinstance(value, bool) else control.fill(value)


def press(page, selector=SUBMIT, *, clicks=1):
    """The request that the button sent."""
    with next_page(page), page.expect_request(lambda r: r.method == "POST") as sent:
        page.locator(selector).click(click_count=clicks)
    return sent.value


def send_again(page, sent):
    """As a reload of its reply does, or a second click that no script holds back."""
    headers = {"Content-Type": sent.headers["content-type"]}
    return page.request.post(sent.url, data=sent.post_data_buffer, headers=headers).text()


def said(page):
    return " ".join(page.locator(".messagelist, .errornote").all_inner_texts())


def open_form(page, model_admin, op, row, from_list):
    if not from_list:
        return page.goto(model_admin.url(op.name, row))
    page.goto(model_admin.url("changelist"))
    page.locator(f"[name=_selected_action][value='{row.pk}']").check()
    page.locator("select[name=action]").select_option(op.name)
    return press(page, "[name=index]")


@pytest.mark.parametrize(("model_admin", "op", "name", "from_list"), list(operations()))
def test_an_operation_takes_effect_once(
    request, tab, monkeypatch, model_admin, op, name, from_list
):
    row, fields = scenario(request, name)
    runs = count_runs(op, monkeypatch)
    stale = tab.context.new_page()
    for page in (stale, tab):
        open_form(page, model_admin, op, row, from_list)
        assert not page.locator("input[type=number]").count()
        fill(page, fields)

    sent = press(tab, clicks=2)
    expect(tab.locator(".messagelist li")).to_have_class(["success"])
    assert len(runs) == 1
    tab.reload()
    assert "Already done" in send_again(tab, sent)

    tab.go_back()
    assert "Already done" in said(tab)
    if not from_list:  # whose Back leads to the list
        press(tab)
        assert "Already done" in said(tab)

    press(stale)
    assert "staff:root acted after you opened this form" in said(stale)
    assert len(runs) == 1


def test_after_back_even_typing_it_again_does_nothing_but_a_fresh_form_does(world, tab):
    def adjust():
        fill(tab, {"change": "+10"})
        press(tab)
        return world.stock("LAPTOP")[0]

    tab.goto("/admin/inventory/stock/LAPTOP/do/adjust/")
    assert adjust() == 20
    tab.go_back()
    assert adjust() == 20
    follow(tab.get_by_role("link", name="Adjust", exact=True))
    assert adjust() == 30


@pytest.mark.parametrize("model", [ApiKey, WebhookEndpoint])
def test_a_secret_is_minted_once_and_seen(request, tab, model):
    _, fields = scenario(request, f"shop_{model._meta.model_name}_add")
    tab.goto(f"/admin/shop/{model._meta.model_name}/add/")
    fill(tab, fields)
    press(tab, clicks=2)
    expect(tab.locator("#secret")).to_be_visible()

    tab.reload()
    tab.go_back()
    assert "Already done" in said(tab)
    fill(tab, fields)
    press(tab)
    assert (model.objects.count(), "Already done" in said(tab)) == (1, True)


def test_the_demos_button_places_one_order(tab, demo):
    tab.goto("/admin/")
    send_again(tab, press(tab, "[value=order]", clicks=2))

    assert Order.objects.count() == 1


def test_back_does_not_bring_an_old_price_into_a_new_form(tab):
    laptop = Product.objects.filter(sku="LAPTOP")
    tab.goto(f"/admin/catalog/product/{laptop.get().pk}/change/")
    fill(tab, {"price": "12"})
    press(tab)
    laptop.update(price=1500)

    tab.go_back()
    fill(tab, {"description": "Thin"})
    laptop.update(name="Renamed")
    press(tab)
    assert laptop.values_list("price", "description", "name").get() == (1500, "Thin", "Renamed")


def test_a_comma_that_is_typed_is_a_decimal_mark(tab):
    tab.goto("/admin/promotions/coupon/add/")
    tab.get_by_label("Code").fill("FIVE")
    tab.get_by_label("Amount off").press_sequentially("5,00")
    press(tab)

    assert Coupon.objects.get().amount_off == 500
