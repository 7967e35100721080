"""An operator at work in Chromium, on a real `shop demo`."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import follow, log_in, new_context, press
from tests.support.live import LiveShop

pytestmark = pytest.mark.embedded


def confirm(page, title, reason):
    press(page, title, "link")
    page.get_by_label("Reason").fill(reason)
    press(page, title)


def test_a_refund_that_always_fails_goes_from_the_dashboard_to_settled(chromium, tmp_path):
    with LiveShop(tmp_path) as shop:
        shop.start_demo()
        page = new_context(chromium).new_page()
        page.goto(f"{shop.url}/admin/")
        log_in(page, "admin", shop.password)
        press(page, "Load sample orders")

        # One of the samples pays with pm_refund_fails. The dashboard shows it without a reload.
        follow(page.get_by_role("row").filter(has_text="The refund failed").get_by_role("link"))
        page.get_by_text("The buyer is owed $161.29.").wait_for()
        confirm(page, "Take over refund", "The card is closed.")
        confirm(page, "Record refund", "Bank transfer 42")

        expect(page.locator("h1")).to_contain_text("Cancelled")
        expect(page.locator(".timeline tr", has_text="Bank transfer 42")).to_contain_text("admin")
        press(page, "Home", "link")
        page.get_by_text("No order needs attention.").wait_for()
        assert "everything agrees" in shop.command("audit").stdout

        shop.kill("web")
        page.locator("#live.stale").wait_for()
