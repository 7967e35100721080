"""Tax with several rates."""

from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.contract import Listing, Method, PriceList, Tax
from orders.pricing import Basket, Item, price
from orders.rounding import spread
from promotions.contract import Terms

pytestmark = pytest.mark.embedded

GERMANY = Tax(Decimal(19), included=True, on_shipping=True, classes={"reduced": "7"})


def quote(*goods, tax=GERMANY, postage=490, off=0, unit=1):
    """Each of the goods is a price and a class."""
    products = {f"P{n}": Listing(f"P{n}", "", p, tax_class=c) for n, (p, c) in enumerate(goods)}
    basket = Basket(items=tuple(Item(sku, 1) for sku in products), country="DE")
    prices = PriceList(products, (Method("post", "Post", postage, None, ["DE"]),), tax)
    return price(basket, prices, Terms("X", amount_off=off), currency="EUR", unit=unit)


def rates(quoted):
    return [(each.percent, each.net, each.tax) for each in quoted.taxes]


def test_shipping_is_shared_among_the_rates_and_each_is_rounded_once():
    quoted = quote((2140, "reduced"), (3570, "standard"))

    assert (quoted.total, rates(quoted)) == (6200, [("19", 3257, 619), ("7", 2172, 152)])


def test_classes_at_one_percentage_are_rounded_together():
    tax = Tax(Decimal(10), classes={"food": "10"})

    assert rates(quote((4, "standard"), (4, "food"), tax=tax, postage=0)) == [("10", 8, 1)]


@pytest.mark.parametrize(
    ("tax_class", "percent"), [("zero", "0"), ("exempt", "0"), ("Reduced", "7"), ("food", "19")]
)
def test_a_class_that_the_place_does_not_list_is_standard_unless_it_is_untaxed(tax_class, percent):
    assert quote((1000, tax_class)).lines[0].tax_percent == percent


def test_shipping_of_goods_that_cost_nothing_is_still_shared():
    discounted = quote((300, "standard"), (100, "reduced"), postage=400, off=400)
    free = quote((0, "standard"), (0, "reduced"), postage=400)

    assert [each.gross for each in discounted.taxes] == [300, 100]
    assert [each.gross for each in free.taxes] == [200, 200]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    prices=st.lists(st.integers(0, 200_000), min_size=1, max_size=8),
    tax=st.builds(Tax, st.decimals(0, 100, places=3), st.booleans(), st.booleans()),
    postage=st.integers(0, 5000),
    off=st.integers(0, 300_000),
    unit=st.sampled_from([1, 10]),
)
def test_with_one_rate_tax_is_rounded_once_on_the_whole_order(prices, tax, postage, off, unit):
    """The rule of release 0.1.0, which had no classes."""
    q = quote(
        *((each, "standard") for each in prices), tax=tax, postage=postage, off=off, unit=unit
    )
    taxable = [*(line.unit_price - line.discount for line in q.lines), q.shipping * tax.on_shipping]
    exact = sum(taxable) * tax.percent / (100 + tax.percent if tax.included else 100)
    due = int((exact / unit).to_integral_value(ROUND_HALF_UP)) * unit

    assert (q.tax, [line.tax for line in q.lines]) == (due, spread(due, taxable)[:-1])
    assert q.total == sum(prices) - q.discount + q.shipping + (0 if tax.included else due)
    assert q.total == sum(each.gross for each in q.taxes)
