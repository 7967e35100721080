"""The demo's catalogue in Chromium, as buyers and staff use it."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.catalog.goods import photo
from tests.support.browser import log_in, new_context, next_page, press
from tests.support.live import LiveShop

pytestmark = pytest.mark.embedded

PHONE = {"width": 375, "height": 700}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with LiveShop(tmp_path_factory.mktemp("catalogue")) as shop:
        yield shop.start_demo()


@pytest.fixture
def visit(chromium, shop):
    contexts = []

    def visit(url, **options):
        contexts.append(new_context(chromium, base_url=shop.url, **options))
        page = contexts[-1].new_page()
        page.goto(url)
        if url.startswith("/admin/"):
            log_in(page, "admin", shop.password)
        return page

    yield visit
    for context in contexts:
        context.close()


def faults(page, within="html"):
    found = Axe().run(page, within).response["violations"]
    broken = [(each["id"], [node["html"] for node in each["nodes"]][:3]) for each in found]
    too_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return broken + ["too wide"] * too_wide


def test_a_variant_is_chosen_and_bought_without_javascript(visit):
    page = visit("/", java_script_enabled=False)
    press(page, "Bags and clothing", "link")
    press(page, "Organic cotton T-shirt", "link")
    press(page, "XL Sold out", "link")
    expect(page.get_by_text("Size: XL")).to_be_visible()
    expect(page.get_by_role("button", name="Add to cart")).to_have_count(0)

    with next_page(page):
        page.get_by_role("link", name="Navy", exact=True).press("Enter")
    expect(page.get_by_role("link", name="Navy", exact=True)).to_be_focused()
    press(page, "Add to cart")

    expect(page.locator(".cart li")).to_contain_text("Navy")
    expect(page.locator(".cart li")).to_contain_text("$28.00 each")


def test_staff_make_a_group_whose_pages_pass_axe_and_fit_a_phone(visit):
    admin = visit("/admin/catalog/productgroup/add/")
    admin.get_by_label("Name:").fill("Wool socks")
    admin.get_by_label("Categories").fill("Bags and clothing > Socks")
    admin.get_by_label("Make variants").fill("Size: 38, 42")
    admin.get_by_label("Their price").fill("9,50")
    admin.get_by_role("button", name="Add another Image").click()
    for row in (0, 1):
        file = {"name": "sock.jpg", "mimeType": "image/jpeg", "buffer": photo()}
        admin.locator(f"[name=images-{row}-upload]").set_input_files(file)
    press(admin, "Save and continue editing")
    admin.get_by_label("Units on hand").first.fill("12")
    press(admin, "Save and continue editing")
    expect(admin.get_by_text("was changed successfully")).to_be_visible()
    assert faults(admin, "#content-main") == []

    page = visit("/groups/wool-socks/", viewport=PHONE)
    expect(page.locator(".product")).to_contain_text("$9.50")
    expect(page.get_by_role("link", name="42 Sold out")).to_be_visible()
    page.get_by_role("link", name="Show image 2").click()
    expect(page.locator("#image-2")).to_be_in_viewport(ratio=0.9)
    found = faults(page)
    for url in ("/", "/categories/bags-and-clothing/socks/", "/products/TEE-RUST-M/", "/?q=lamps"):
        page.goto(url)
        found += faults(page)
    assert found == []
