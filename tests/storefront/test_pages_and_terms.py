"""Pages that staff write, the footer, and the terms that an order is placed under."""

import pytest

from orders.models import Order, Page, Seller, TermsVersion
from tests.admin.staff import errors, filled, login, send
from tests.support.faults import databases_down, statements
from tests.support.world import body

ADD = "/admin/orders/page/add/"


def write(slug="terms", **fields):
    page = Page.objects.filter(slug=slug).first() or Page(slug=slug, title=slug.title(), body="Hi")
    for name, value in ({"kind": "terms" if slug == "terms" else "other"} | fields).items():
        setattr(page, name, value)
    page.save()
    return page


@pytest.fixture
def seller(world):
    address = dict.fromkeys(("name", "line2", "region"), "")
    address |= {"line1": "Hauptstraße 1", "city": "Berlin", "postal_code": "10115", "country": "DE"}
    Seller.objects.create(name="Müller & Co", address=address, tax_id="DE123", email="a@b.example")


def test_the_footer_names_the_seller_and_links_published_pages_in_one_query(buyer, seller):
    write("returns", position=2), write("privacy", position=1), write("draft", published=False)

    with statements() as seen:
        page = buyer.open("/")

    assert "Privacy Returns Müller & Co , Hauptstraße 1, 10115 Berlin, Germany" in page
    assert "a@b.example · Tax number: DE123" in page
    assert "Draft" not in page
    assert [alias for alias, _ in seen].count("orders") == 1
    assert buyer.open("/pages/draft/").status == 404


def test_pages_are_there_when_the_storefront_is_off(world, buyer, settings):
    write("privacy", body="We keep little.")
    settings.SHOP_STOREFRONT = False

    assert 'href="/pages/privacy/"' in buyer.open(world.buy().page_url).html
    assert "We keep little." in buyer.open("/pages/privacy/")


def test_only_formatting_is_shown_of_html_and_plain_text_stays_text(buyer):
    hostile = '<b onclick="x()">Bold</b><script>x()</script><a href="javascript:x()">a</a>'
    write(title="<i>Terms</i>", body=hostile, format="html")
    write("plain", body=hostile)
    buyer.add("MOUSE")

    for url in ("/pages/terms/", f"/terms/{TermsVersion.in_force().number}/", "/checkout/"):
        html = buyer.open(url).html
        assert "<b>Bold</b>" in html
        assert "x()" not in html
        assert "<i>" not in html
    assert hostile in buyer.open("/pages/plain/")


def test_error_pages_ask_no_database_and_others_do_without_the_footer(buyer, seller):
    with statements() as seen:
        assert buyer.open("/nowhere/").status == 404
    assert seen == []

    with databases_down("orders"):
        page = buyer.open("/")
        assert (page.status, "Müller" in page) == (200, False)
        assert buyer.open("/pages/terms/").status == 503


def test_without_terms_an_order_names_none(buyer):
    write(published=False)
    buyer.buy("MOUSE")

    assert Order.objects.get().terms_version is None
    assert not TermsVersion.objects.exists()


def test_an_order_keeps_the_terms_that_it_accepted(world, buyer, api):
    version = write(body="Thirty days to return.").version_id
    buyer.add("MOUSE")
    assert "Thirty days to return." in buyer.review()
    buyer.send("/checkout/")
    buyer.choose("pay")
    write(body="No returns.").delete()

    order, url = Order.objects.get(), f"/terms/{version}/"
    assert api.get(f"/api/orders/{order.id}/").json()["terms_version"] == version
    assert f'href="{url}"' in buyer.open(order.page_url).html
    assert f'href="{url}"' in login("Viewers").get(f"/admin/orders/order/{order.pk}/change/").text
    assert "Thirty days to return." in buyer.open(url)
    assert "no longer offered" in buyer.page


@pytest.mark.parametrize("before", ["Old terms.", None])
def test_a_buyer_cannot_pay_under_terms_that_they_were_not_shown(buyer, before):
    if before:
        write(body=before)
    buyer.add("MOUSE")
    buyer.review()
    new = write(body="New terms.")

    page = buyer.send("/checkout/")
    assert "Our terms have changed" in page
    assert "New terms." in page
    assert not Order.objects.exists()

    buyer.send("/checkout/")
    assert Order.objects.get().terms_version == new.version_id


def test_an_unpaid_order_under_old_terms_is_replaced_and_not_resumed(buyer):
    old = write(body="Old terms.").version_id
    buyer.add("MOUSE")
    buyer.check_out()
    new = write(body="New terms.").version_id
    buyer.check_out()

    assert dict(Order.objects.values_list("terms_version", "status")) == {
        old: "cancelled",
        new: "reserved",
    }


def test_only_new_wording_makes_a_new_version(world):
    ann = login("Operators")
    page = write(body="One\nTwo")
    url = f"/admin/orders/page/{page.pk}/change/"

    assert ann.post(url, filled(ann.get(url)) | {"position": 3}).status_code == 302
    assert TermsVersion.objects.count() == 1
    ann.post(url, filled(ann.get(url)) | {"body": "Three"})
    assert [v.body for v in TermsVersion.objects.order_by("pk")] == ["One\nTwo", "Three"]


def test_only_one_page_is_the_terms(api):
    write()
    fields = {"title": "More", "kind": "terms", "body": "More.", "format": "text"}

    refused = send(login("Operators"), ADD, slug="more", position=0, **fields)
    assert "Another page holds the terms" in str(errors(refused))
    reply = api.put("/api/pages/more/", fields)
    assert (reply.status_code, Page.objects.count()) == (400, 1)


def test_another_front_end_reads_the_terms_and_names_their_version(api, client):
    api.put("/api/pages/terms/", {"title": "Terms", "kind": "terms", "body": "A < B"})
    api.put("/api/pages/new/", {"title": "New", "kind": "other", "body": "x", "published": False})
    (shown,) = client.get("/api/pages/").json()["results"]
    assert shown["html"] == "<p>A &lt; B</p>"
    order = body(terms_version=shown["terms_version"])

    placed = api.post("/api/orders/", order, HTTP_IDEMPOTENCY_KEY="1")
    assert placed.json()["terms_version"] == shown["terms_version"]
    write(body="Changed.")
    assert api.post("/api/orders/", order, HTTP_IDEMPOTENCY_KEY="1").status_code == 200
    late = api.post("/api/orders/", order)
    assert (late.status_code, late.json()["code"]) == (409, "terms_changed")


@pytest.mark.parametrize("position", [-1, 10**30])
def test_a_position_that_no_column_holds_is_refused(api, position):
    fields = {"title": "A", "kind": "other", "body": "A", "format": "text", "position": position}

    assert "position" in errors(send(login("Operators"), ADD, slug="a", **fields))
    assert api.put("/api/pages/a/", fields).status_code == 400
