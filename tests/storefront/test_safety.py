"""What holds for every page."""

import pytest

from orders.models import Order

pytestmark = pytest.mark.embedded

SCRIPT = "<script>alert(1)</script>"


def test_every_page_has_a_strict_policy_and_keeps_text_as_text(world, buyer):
    world.add_product("X", name=SCRIPT, price=100, stock=1)

    pages = [buyer.open("/", q=SCRIPT), buyer.open("/products/X/"), buyer.add("X")]
    pages.append(buyer.review(name=SCRIPT))
    buyer.send("/checkout/")
    pages += [buyer.choose("pay"), buyer.open("/orders/")]

    for page in pages:
        assert SCRIPT in page
        assert SCRIPT not in page.html
        assert "default-src 'none'" in page.response["Content-Security-Policy"]
        assert "unsafe" not in page.response["Content-Security-Policy"]


def test_no_form_is_taken_without_its_csrf_token(world, buyer):
    buyer.add("MOUSE")
    form = buyer.review()
    gateway = buyer.send("/checkout/")
    cancel = f"{Order.objects.get().page_url}cancel/"

    for url in ("/cart/add/", "/cart/set/", "/checkout/", gateway.path, cancel):
        page = buyer.send(url, form, csrfmiddlewaretoken="", choice="pay")
        assert (page.status, "That form has expired" in page) == (403, True)


def test_errors_have_pages_of_their_own(buyer, monkeypatch):
    monkeypatch.setattr("catalog.contract.browse", lambda **options: 1 / 0)
    buyer.client.raise_request_exception = False

    for url, status, words in [
        ("/nowhere/", 404, "Page not found"),
        ("/?q=%00", 400, "We could not read that request"),
        ("/", 500, "Something went wrong on our side"),
    ]:
        page = buyer.open(url)
        assert (page.status, words in page) == (status, True)
