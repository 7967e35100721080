"""An operator at work in Chromium, on a real `shop demo`."""

import pytest
from playwright.sync_api import expect

from tests.support.live import LiveShop

pytestmark = pytest.mark.embedded

PATIENCE_MS = 120_000


def confirm(page, title, reason):
    page.get_by_role("link", name=title).click()
    page.get_by_label("Reason").fill(reason)
    page.get_by_role("button", name=title).click()


def test_a_refund_that_always_fails_goes_from_the_dashboard_to_settled(chromium, tmp_path):
    with LiveShop(tmp_path) as shop:
        shop.start_demo()
        page = chromium.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{shop.url}/admin/")
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill(shop.password)
        page.get_by_role("button", name="Log in").click()
        page.get_by_role("button", name="Load sample orders").click()

        # One of the samples pays with pm_refund_fails. The dashboard shows it without a reload.
        page.get_by_role("row").filter(has_text="The refund failed").get_by_role("link").click()
        page.get_by_text("The buyer is owed $161.29.").wait_for()
        confirm(page, "Take over refund", "The card is closed.")
        confirm(page, "Record refund", "Bank transfer 42")

        expect(page.locator("h1")).to_contain_text("Cancelled", timeout=PATIENCE_MS)
        expect(page.locator(".timeline tr", has_text="Bank transfer 42")).to_contain_text("admin")
        page.get_by_role("link", name="Home").click()
        page.get_by_text("No order needs attention.").wait_for()
        assert "everything agrees" in shop.command("audit").stdout

        shop.kill("web")
        page.locator("#live.stale").wait_for()
