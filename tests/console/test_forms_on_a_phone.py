"""Tables that are filled in or added up need no scrolling sideways, and no button hides a name."""

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from catalog.models import Product
from shop.db import clock
from tests.catalog.goods import add_shirt, change

pytestmark = pytest.mark.embedded

SCROLLING = """() => [...document.querySelectorAll("html, .tabular, #totals")]
    .filter((each) => each.scrollWidth > each.clientWidth + 1)
    .map((each) => each.id || each.className || each.tagName)"""


def test_variants_images_and_the_books_fit(tab, world):
    group, today = add_shirt(), timezone.localdate(clock.now())
    world.buy()
    tab.set_viewport_size({"width": 375, "height": 800})

    for url, table in [
        (f"orders/invoice/books/?first={today}&last={today}", "#totals"),
        (f"catalog/productgroup/{group.pk}/change/", "#variants-group"),
    ]:
        tab.goto(f"/admin/{url}")
        expect(tab.locator(table)).to_be_visible()
        assert tab.evaluate(SCROLLING) == [], url

    expect(tab.locator("#variants-0").get_by_label("Price", exact=True)).to_have_value("40.00")


def test_a_records_buttons_are_below_its_name(tab, world):
    add_shirt()
    change("SH-M-RED", name="Linen shirt " * 16)
    tab.goto(f"/admin/catalog/product/{Product.objects.get(sku='SH-M-RED').pk}/change/")

    name = tab.locator("#content > h2").bounding_box()
    assert tab.locator(".object-tools").bounding_box()["y"] >= name["y"] + name["height"]
