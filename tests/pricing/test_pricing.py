from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.contract import Listing, Method, PriceList, Tax
from orders.pricing import Basket, Item, price
from promotions.contract import Terms
from shop.errors import Invalid

pytestmark = pytest.mark.embedded

POST = Method("post", "Post", 490, 5000, ["US"])
COURIER = Method("courier", "Courier", 1500, None, ["US", "CA"])
BY_WEIGHT = (
    Method("letter", "Letter", 200, None, ["US"], None, 500),
    Method("parcel", "Parcel", 900, None, ["US"], 501, 2000),
)
FREE_SHIPPING = Terms("X", free_shipping=True)


def goods(price=1000, **fields):
    return Listing(f"G{fields}", "", price, **fields)


def quote(*amounts, terms=None, methods=(), tax=None, ships_anywhere=True, units=1, **basket):
    listings = (Listing(f"P{n}", "", a) if isinstance(a, int) else a for n, a in enumerate(amounts))
    products = {listing.sku: listing for listing in listings}
    basket = Basket(items=tuple(Item(sku, units) for sku in products), **{"country": "US"} | basket)
    prices = PriceList(products, methods, tax or Tax())
    return price(basket, prices, terms, currency="USD", ships_anywhere=ships_anywhere)


def test_a_discount_is_rounded_half_up():
    assert quote(1999, terms=Terms("X", Decimal(25))).total == 1499
    assert quote(10, terms=Terms("X", Decimal(25))).discount == 3


def test_a_discount_is_spread_in_proportion_and_sums_exactly():
    ten = Terms("X", amount_off=1000)
    assert [line.discount for line in quote(6000, 4000, terms=ten).lines] == [600, 400]
    assert [line.discount for line in quote(500, 500, 500, terms=ten).lines] == [334, 333, 333]


def test_a_coupon_worth_more_than_the_order_pays_its_shipping_too():
    quoted = quote(1000, terms=Terms("X", amount_off=9999), methods=(POST,), tax=Tax(Decimal(20)))
    assert (quoted.discount, quoted.shipping, quoted.tax, quoted.total) == (1000, 0, 0, 0)


def test_only_the_points_that_are_needed_are_spent():
    quoted = quote(1000, terms=Terms("X", amount_off=300), methods=(POST,), points=5000)
    assert (quoted.points, quoted.total) == (1190, 0)


@pytest.mark.parametrize(
    ("tax", "expected"),
    [
        (Tax(Decimal("8.25")), (83, 1573)),
        (Tax(Decimal("8.25"), on_shipping=True), (123, 1613)),
        (Tax(Decimal(20), included=True, on_shipping=True), (248, 1490)),
    ],
)
def test_tax_is_added_or_included(tax, expected):
    quoted = quote(1000, methods=(POST,), tax=tax)
    assert (quoted.tax, quoted.total) == expected


def test_the_cheapest_method_is_the_default_and_is_free_from_its_threshold():
    methods = (COURIER, POST)
    assert quote(4999, methods=methods).shipping == 490
    assert quote(5000, methods=methods).shipping == 0
    assert quote(5000, methods=methods, terms=Terms("X", amount_off=1)).shipping == 490
    assert quote(5000, methods=methods, shipping_method="courier").shipping == 1500


def test_points_never_cost_the_buyer_free_shipping():
    assert quote(5000, methods=(POST,), points=1).total == 4999


@pytest.mark.parametrize(
    ("grams", "units", "method"),
    [(0, 1, "letter"), (250, 2, "letter"), (167, 3, "parcel"), (2000, 1, "parcel")],
)
def test_a_method_is_offered_from_its_least_weight_to_its_most(grams, units, method):
    quoted = quote(goods(weight_grams=grams), units=units, methods=BY_WEIGHT)
    assert [option.code for option in quoted.shipping_options] == [method]


def test_a_weight_that_no_method_takes_is_named():
    with pytest.raises(Invalid, match=r"an order of 2\.001 kg to US"):
        quote(goods(weight_grams=2001), methods=BY_WEIGHT)
    with pytest.raises(Invalid) as refusal:
        quote(goods(weight_grams=501), methods=BY_WEIGHT, shipping_method="letter")
    assert refusal.value.field == "shipping_method"


def test_goods_that_do_not_ship_weigh_nothing_and_need_no_method():
    download = goods(weight_grams=9000, ships=False)
    alone = quote(download, methods=(POST,), country="FR", tax=Tax(Decimal(20)))

    assert (alone.shipping_method, alone.shipping_options, alone.total) == ("", (), 1200)
    assert quote(download, ships_anywhere=False, shipping_method="post").total == 1000
    assert quote(download, goods(), methods=BY_WEIGHT).shipping_method == "letter"


def test_a_free_shipping_coupon_pays_for_any_method_and_its_tax():
    methods, tax = (COURIER, POST), Tax(Decimal(10), on_shipping=True)
    quoted = quote(1000, terms=FREE_SHIPPING, methods=methods, tax=tax)
    both = Terms("X", Decimal(10), free_shipping=True)

    assert (quoted.shipping_method, quoted.discount, quoted.total) == ("post", 0, 1100)
    assert quote(1000, terms=both, methods=methods, shipping_method="courier").total == 900
    assert quote(1000, terms=FREE_SHIPPING, methods=methods, points=5000).points == 1000


def test_a_coupon_for_shipping_alone_is_not_spent_on_an_order_with_none():
    with pytest.raises(Invalid, match="nothing here ships"):
        quote(goods(ships=False), terms=FREE_SHIPPING)


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({"methods": (POST,), "country": "FR"}, "address.country"),
        ({"ships_anywhere": False}, "address.country"),
        (
            {"methods": (POST, COURIER), "country": "CA", "shipping_method": "post"},
            "shipping_method",
        ),
        ({"shipping_method": "post"}, "shipping_method"),
        ({"terms": Terms("X", amount_off=1, minimum_order=99_999_991)}, "coupon"),
        ({"methods": (COURIER,)}, "items"),
    ],
)
def test_what_cannot_be_sold_is_refused_by_field(arguments, field):
    with pytest.raises(Invalid) as refusal:
        quote(99_999_990, **arguments)
    assert refusal.value.field == field


percentages = st.decimals(0, 100, places=2)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    amounts=st.lists(st.integers(0, 2_000_000), min_size=1, max_size=20),
    terms=st.none()
    | st.builds(Terms, st.just("X"), percent_off=percentages)
    | st.builds(Terms, st.just("X"), amount_off=st.integers(0, 5_000_000)),
    tax=st.builds(Tax, percentages, st.booleans(), st.booleans()),
    points=st.integers(0, 3_000_000),
)
def test_totals_add_up_and_are_never_negative(amounts, terms, tax, points):
    q = quote(*amounts, terms=terms, tax=tax, methods=(POST,), points=points)

    assert min(q.total, q.discount, q.shipping, q.tax, q.points) >= 0
    assert q.points <= points
    assert q.total == sum(amounts) - q.discount + q.shipping + (0 if tax.included else q.tax)
    assert sum(line.discount for line in q.lines) == q.discount
    assert all(0 <= line.discount <= line.unit_price for line in q.lines)
    tax_on_shipping = q.tax - sum(line.tax for line in q.lines)
    assert 0 <= tax_on_shipping <= (q.shipping if tax.on_shipping else 0)
