"""Staff's searches, and the API's category filter, in a catalogue too large to read whole."""

import pytest

from catalog import finding
from catalog.models import Product
from tests.admin.staff import login
from tests.catalog.goods import add_shirt, change
from tests.support.faults import databases_down, statements

PRODUCTS, GROUPS = "/admin/catalog/product/", "/admin/catalog/productgroup/"
STOCK = "/admin/inventory/stock/"


@pytest.fixture
def ann(world):
    add_shirt()
    return login(superuser=True)


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(finding, "NEWEST", 0)


def listed(client, url, search):
    rows = client.get(url, {"q": search}).context["cl"].result_list
    return [getattr(row, "sku", None) or row.handle for row in rows]


@pytest.mark.parametrize("url", [PRODUCTS, STOCK])
def test_products_are_found_by_name_or_sku_on_sale_or_not(ann, large, url):
    change("CABLE", active=False)
    change("SH-S-BLUE", active=False)

    assert listed(ann, url, "wirel") == listed(ann, url, '"wireless MOUSE"') == ["MOUSE"]
    assert listed(ann, url, "usb-c") == ["CABLE"]
    assert listed(ann, url, "sh-m-red") == ["SH-M-RED"]
    assert listed(ann, url, "linen blue") == ["SH-M-BLUE", "SH-S-BLUE"]
    assert listed(ann, url, "braided") == listed(ann, url, "buttons") == []  # in descriptions


def test_groups_are_found_by_name_or_handle_on_sale_or_not(ann, large):
    assert listed(ann, GROUPS, "linen") == listed(ann, GROUPS, "shirt") == ["shirt"]
    for variant in Product.objects.exclude(group=None):
        change(variant.sku, active=False)

    assert listed(ann, GROUPS, "linen") == ["shirt"]
    assert listed(ann, GROUPS, "mouse") == []


def test_only_the_newest_are_read_for_any_part_of_a_word(ann, monkeypatch):
    assert listed(ann, PRODUCTS, "ess") == ["MOUSE"]
    monkeypatch.setattr(finding, "NEWEST", 5)

    assert listed(ann, PRODUCTS, "ess") == []
    assert listed(ann, PRODUCTS, "lue") == ["SH-M-BLUE", "SH-S-BLUE"]


def test_a_search_says_when_it_may_have_missed_some(ann, monkeypatch):
    monkeypatch.setattr(finding, "MOST_TILES", 1)
    assert "may be missing" not in ann.get(PRODUCTS, {"q": "laptop"}).text
    monkeypatch.setattr(finding, "NEWEST", 0)

    assert "may be missing" in ann.get(PRODUCTS, {"q": "laptop"}).text
    assert "may be missing" not in ann.get(PRODUCTS, {"q": "mouse"}).text


def test_a_whole_sku_finds_its_stock_while_the_catalog_is_away(ann):
    with databases_down("catalog"):
        assert listed(ann, STOCK, "MOUSE") == ["MOUSE"]
        assert "only a whole SKU" in ann.get(STOCK, {"q": "wireless"}).text


@pytest.mark.parametrize("url", [PRODUCTS, GROUPS, STOCK])
def test_a_search_asks_the_catalog_five_times_however_much_it_finds(ann, url):
    for search in ("linen", "s"):
        with statements() as seen:
            assert listed(ann, url, search)

        assert [alias for alias, _ in seen].count("catalog") == 5


@pytest.mark.parametrize("small", [0, 10])
def test_a_category_of_any_size_lists_the_same_products(ann, client, monkeypatch, small):
    monkeypatch.setattr(finding, "SMALL_CATEGORY", small)
    change("MOUSE", categories=["Clothing"], active=False)
    change("CABLE", categories=["Clothing > Belts"])
    change("SH-S-RED", categories=[])

    def skus(caller):
        reply = caller.get("/api/products/", {"category": "Clothing"})
        return [product["sku"] for product in reply.json()["results"]]

    shirts = ["SH-L-RED", "SH-M-BLUE", "SH-M-RED", "SH-S-BLUE"]
    assert skus(client) == ["CABLE", *shirts]
    assert skus(ann) == ["CABLE", "MOUSE", *shirts]


def test_no_more_are_listed_than_the_limit(ann, monkeypatch):
    monkeypatch.setattr(finding, "MOST_FOUND", 4)

    assert len(listed(ann, PRODUCTS, "linen")) == 4
    assert "may be missing" in ann.get(PRODUCTS, {"q": "linen"}).text
