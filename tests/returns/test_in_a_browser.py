"""A real shop in Chromium: from a buyer's request, made without JavaScript, to the refund."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.browser import follow, log_in, new_context, press
from tests.support.live import LiveShop
from tests.support.servers import eventually
from tests.support.world import body

pytestmark = pytest.mark.embedded


def open_page(chromium, url, **options):
    page = new_context(chromium, **options).new_page()
    page.goto(url)
    return page


def dispatched_order(shop):
    """Its id, and the buyer's link."""
    shop.add_product("BOOTS", price="80.00", stock=5)
    id = shop.request("POST", "/api/orders/", body({"BOOTS": 2})).json()["id"]
    url, parcel = f"/api/shipments/{id}/dispatch/", {"tracking_number": "T1"}
    eventually(lambda: shop.request("POST", url, parcel).status_code == 200)
    eventually(lambda: shop.get(f"/api/orders/{id}/").json()["delivery"])
    ((secret,),) = shop.sql("orders", "SELECT secret FROM orders_order")
    return id, f"{shop.url}/orders/{id}/{secret}/"


def test_a_buyers_request_is_approved_and_refunded(chromium, tmp_path):
    with LiveShop(tmp_path) as shop:
        shop.start_demo()
        id, link = dispatched_order(shop)
        buyer = open_page(chromium, link, java_script_enabled=False)
        buyer.get_by_text("Return items").click()
        buyer.get_by_label("BOOTS").fill("1")
        buyer.get_by_label("Why are you returning it?").fill("One pair is too small.")
        press(buyer, "Ask for a return")
        buyer.get_by_role("heading", name="Return requested").wait_for()

        staff = open_page(chromium, f"{shop.url}/admin/")
        log_in(staff, "admin", shop.password)
        follow(staff.get_by_role("row").filter(has_text="too small").get_by_role("link"))
        press(staff, "Approve", "link")
        press(staff, "Approve")
        staff.get_by_text("$86.60 will be refunded").wait_for()  # with Texas's tax
        expect(staff.locator("h1", has_text="Return 1")).to_contain_text("Completed")

        later = open_page(chromium, link)
        later.get_by_text("You have had $86.60 back.").wait_for()
        later.get_by_text("Return items").click()
        assert Axe().run(later).response["violations"] == []
        assert shop.get(f"/api/orders/{id}/").json()["refunded"] == "86.60"
        assert shop.get("/api/stock/BOOTS/").json()["available"] == 4
        assert "everything agrees" in shop.command("audit").stdout
