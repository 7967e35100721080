"""What a return is worth. No database is needed."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from decimal import Decimal
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.contract import Listing, Method, PriceList, Tax
from orders.models import Order, Return
from orders.pricing import Basket, Item, price
from orders.returns import making
from orders.returns.limits import Limits
from promotions.contract import Terms
from shop.errors import Rejected
from tests.support.returns import terms

pytestmark = pytest.mark.embedded

SUMMED = ("subtotal", "discount", "shipping", "tax", "total", "points", "points_on_shipping")


def quote(lines, *, percent=0, included=False, shipping=0, off=0, points=0, unit=1):
    """Each line is a SKU, a price and a quantity."""
    products = {sku: Listing(sku, sku, amount) for sku, amount, _ in lines}
    basket = Basket(items=tuple(Item(sku, n) for sku, _, n in lines), country="US", points=points)
    tax = Tax(Decimal(percent), included=included, on_shipping=True)
    prices = PriceList(products, (Method("post", "Post", shipping, None, ["US"]),), tax)
    return price(basket, prices, Terms("X", amount_off=off), currency="USD", unit=unit)


class Sale(Limits):
    """A dispatched order of these quotes' lines, whose returns are kept in memory."""

    payment = None

    def __init__(self, *quotes, unit=1):
        self.order = Order(
            currency="USD",
            items=[asdict(line) for each in quotes for line in each.lines],
            tax_included=quotes[0].tax_included,
            **{name: sum(getattr(each, name) for each in quotes) for name in SUMMED},
        )
        self.unit, self._dispatched = unit, Counter(self.order.units)
        self.returns = self.priced = []

    sent = property(Limits.sent.func)
    paid_for_shipping = property(Limits.paid_for_shipping.func)

    @property
    def refundable(self):
        return self.order.total - sum(each.amount for each in self.returns)

    def take_back(self, amount=None, *, shipping=False, **units):
        each = Return(currency="USD")
        with (
            mock.patch("payments.contract.rounding_unit", return_value=self.unit),
            mock.patch("catalog.contract.unknown_skus", return_value=set()),
        ):
            making.price(each, terms(amount, restock=units, shipping=shipping), self)
        self.returns.append(each)
        return each


def test_the_running_sum_is_rounded_so_the_last_return_leaves_nothing():
    sale = Sale(quote([("A", 1000, 3)], off=1000))
    assert [sale.take_back(A=1).amount for _ in range(3)] == [667, 666, 667]


def test_a_return_that_is_refused_after_a_later_one_loses_no_cent():
    sale = Sale(quote([("A", 1000, 3)], off=1000))
    first, second = sale.take_back(A=1), sale.take_back(A=1)
    sale.returns.remove(first)
    assert second.amount + sale.take_back(A=2).amount == 2000


@pytest.mark.parametrize(
    ("included", "goods", "shipping"),
    [(False, (1200, 200), (600, 100)), (True, (1000, 167), (500, 83))],
)
def test_goods_and_shipping_come_back_with_their_tax(included, goods, shipping):
    sale = Sale(quote([("A", 1000, 1)], percent=20, included=included, shipping=500))
    made = [sale.take_back(A=1), sale.take_back(shipping=True)]
    assert [(each.amount, each.shares[0]["tax"]) for each in made] == [goods, shipping]


def test_a_sku_on_several_lines_comes_back_line_by_line():
    sale = Sale(quote([("A", 1000, 1)]), quote([("A", 400, 2)]))
    first = sale.take_back(A=2)
    assert [(s["part"], s["amount"]) for s in first.shares] == [("line:0", 1000), ("line:1", 400)]
    assert sale.take_back(A=1).amount == 400


def test_points_that_paid_for_shipping_come_back_only_with_it():
    sale = Sale(quote([("A", 1000, 1)], shipping=500, off=300, points=900))
    made = [sale.take_back(A=1), sale.take_back(shipping=True)]
    assert [(each.amount, each.points) for each in made] == [(0, 700), (300, 200)]


def test_a_fee_that_was_kept_is_not_paid_by_the_next_return():
    sale = Sale(quote([("A", 1000, 2)]))
    assert [sale.take_back(700, A=1).amount, sale.take_back(A=1).amount] == [700, 1000]


def test_goodwill_comes_off_the_last_return_and_not_the_first():
    sale = Sale(quote([("A", 1000, 2)]))
    sale.take_back(300)
    assert [sale.take_back(A=1).amount for _ in range(2)] == [1000, 700]


def test_an_exchange_gives_back_neither_money_nor_points():
    sale = Sale(quote([("A", 1000, 2)], points=400))
    assert [sale.take_back(0, A=1).points, sale.take_back(A=1).points] == [0, 200]


def test_a_coarse_gateway_is_asked_only_for_whole_units():
    sale = Sale(quote([("A", 1000, 3)], off=1000, unit=100), unit=100)
    with pytest.raises(Rejected, match=r"only multiples of 1\.00 USD"):
        sale.take_back(150)
    assert [sale.take_back(A=1).amount for _ in range(3)] == [700, 600, 700]


@st.composite
def sales(draw):
    """A sale at up to three rates, and the rate of each of its parts."""
    unit, included = draw(st.sampled_from([1, 1, 10, 100])), draw(st.booleans())
    amounts = st.integers(0, 3000).map(lambda n: n * unit)
    percents = draw(st.lists(st.sampled_from(["0", "7", "8.25", "19"]), min_size=1, max_size=3))
    quotes, rates = [], {"shipping": percents[0]}
    for percent in percents:
        line = st.tuples(st.sampled_from("ABC"), amounts, st.integers(1, 5))
        lines = draw(st.lists(line, min_size=1, max_size=3))
        credit = {"off": draw(amounts), "points": draw(amounts)}
        shipping = 0 if quotes else draw(amounts)
        quotes.append(
            quote(lines, percent=percent, included=included, shipping=shipping, unit=unit, **credit)
        )
        rates |= {f"line:{len(rates) - 1 + index}": percent for index in range(len(lines))}
    paid = Counter()
    for percent, each in zip(percents, quotes, strict=True):
        paid.update({(percent, "amount"): each.total, (percent, "tax"): each.tax})
    return Sale(*quotes, unit=unit), rates, paid


@settings(max_examples=400, derandomize=True, deadline=None)
@given(sales(), st.booleans(), st.data())
def test_any_returns_refund_just_what_was_paid_at_each_rate(drawn, generous, data):
    sale, rates, paid = drawn

    def given_back():
        back = Counter()
        for each in sale.returns:
            assert each.amount % sale.unit == 0
            assert each.amount == sum(share["amount"] for share in each.shares)
            for share in each.shares:
                assert 0 <= share["tax"] <= share["amount"]
                back.update({(rates[share["part"]], n): share[n] for n in ("amount", "tax")})
        return back

    def take_back(**what):
        with suppress(Rejected):  # there is nothing in it
            sale.take_back(**what)

    for _ in range(data.draw(st.integers(0, 8))):
        units = Counter({sku: data.draw(st.integers(0, n)) for sku, n in sale.sent.items()})
        take_back(shipping=data.draw(st.booleans()), **+units)
        if generous and (most := sale.refundable // sale.unit):
            sale.take_back(data.draw(st.integers(1, most)) * sale.unit)
        if sale.returns and not generous and data.draw(st.integers(0, 5)) == 0:
            del sale.returns[data.draw(st.integers(0, len(sale.returns) - 1))]  # it was refused
        assert not given_back() - paid
    take_back(shipping=sale.paid_for_shipping is not None, **sale.sent)

    assert not sale.sent
    assert given_back() == paid
    assert sum(each.points for each in sale.returns) == sale.order.points
