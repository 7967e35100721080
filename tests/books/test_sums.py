"""Whatever is sold and goes back, lines, rates, invoices, credit notes and the books agree."""

import random
from collections import Counter
from contextlib import suppress
from decimal import Decimal

import pytest

from catalog.models import Product, ShippingMethod, TaxRate
from orders import books
from orders.cancelling import cancel
from orders.invoices.lines import Line
from payments import contract as payments
from promotions.models import Coupon
from shop.errors import Rejected
from shop.values import money
from tests.books import trading
from tests.books.trading import ALWAYS, bank, refund_outside, sell, send_off
from tests.support.returns import make_return, refundable
from tests.support.world import World

pytestmark = pytest.mark.embedded

CLASSES = ["standard", "reduced", "food", "exempt"]
PERCENTS = ["0", "2.1", "5.5", "7", "8.875", "19", "27"]
ORDERS = 30


def by_rate(totals, sign=1):
    sums = Counter()
    for each in totals:
        sums[each.percent, "net"] += sign * each.net
        sums[each.percent, "tax"] += sign * each.tax
    return sums


def any_order(world, dice, number):
    classes = {name: dice.choice(PERCENTS) for name in CLASSES[1:3]}
    terms = {"included": dice.random() < 0.5, "on_shipping": dice.random() < 0.7}
    TaxRate.objects.update(percent=dice.choice(PERCENTS), classes=classes, **terms)
    ShippingMethod.objects.update(price=dice.choice([0, dice.randint(1, 999)]))
    Coupon.objects.create(code=f"C{number}", percent_off=dice.randint(1, 60))
    items = {f"P{n}": dice.randint(1, 4) for n in range(dice.randint(1, 4))}
    for sku in items:
        price = dice.randint(1, dice.choice([9, 9999]))
        Product.objects.filter(sku=sku).update(price=price, tax_class=dice.choice(CLASSES))
    return sell(world, items, coupon=dice.choice(["", f"C{number}"]))


def anything_happens(world, dice, order):
    sent = dice.random() < 0.6 and send_off(world, order)
    disputed = dice.random() < 0.25 and dice.randint(1, order.total)
    if disputed:
        bank(world, order, "open", disputed)
    for _ in range(dice.randint(0, 4)):
        world.clock.shift(86_400)
        some = dice.randint(1, max(refundable(order) // 2, 1))
        units = {"restock" if sent else "unsent": {dice.choice(list(order.units)): 1}}
        with suppress(Rejected):
            match dice.randint(0, 5):
                case 0 if refundable(order) and not disputed:
                    refund_outside(world, order, some)
                case 1:
                    make_return(order, some)
                case _:
                    amount = dice.choice([None, None, some])
                    make_return(order, amount, shipping=dice.random() < 0.3, **units)
        world.run()
    if dice.random() < 0.5:
        with suppress(Rejected):
            cancel(world.fresh(order), actor="tests")
    world.run()
    if disputed:
        bank(world, order, dice.choice(["won", "lost"]), disputed)


@pytest.mark.parametrize("currency", ["JPY", "EUR", "KWD"])
def test_everything_sums_exactly(empty_databases, settings, currency):
    settings.SHOP_CURRENCY, settings.SHOP_SANDBOX_LIMIT = currency, 10**8
    dice, orders, causes = random.Random(currency), [], set()
    with World() as world:
        trading.stock_the_shop(world)
        trading.add_seller()
        for n in range(4):
            world.add_product(f"P{n}", price=1, stock=1000)
        for number in range(ORDERS):
            orders.append(any_order(world, dice, number))
            anything_happens(world, dice, orders[-1])
        world.advance(5)
        assert world.findings() == []
    entries = list(books.entries(*ALWAYS))

    for order in map(world.fresh, orders):
        invoice, *notes = order.invoices.all()
        causes |= {note.cause for note in notes}
        balance = payments.statement(order.id).balance
        mine = [entry for entry in entries if entry.order == order.number]
        left = by_rate(invoice.taxes)
        left.update(by_rate((each for note in notes for each in note.taxes), -1))

        assert (invoice.taxes, invoice.total) == (order.taxes, order.total)
        assert sum(each.tax for each in order.taxes) == order.tax
        assert [line["tax"] for line in invoice.lines if line["sku"]] == [
            i["tax"] for i in order.items
        ]
        for each in (invoice, *notes):
            assert by_rate(Line(**line) for line in each.lines) == by_rate(each.taxes)
            assert sum(by_rate(each.taxes).values()) == each.total
        assert min(left.values()) >= 0
        assert left.total() == order.total - balance.promised
        assert by_rate(entry for entry in mine if entry.kind == "charge") == by_rate(order.taxes)
        assert sum(entry.gross for entry in mine) == order.total - balance.back
        assert balance.withdrawn or by_rate(mine) == left
    assert causes == {"return", "cancellation", "outside_refund"}
    for row, entry in zip(trading.table(trading.exported(*ALWAYS)), entries, strict=True):
        net, tax, gross = (Decimal(row[name]) for name in ("net", "tax", "gross"))
        assert net + tax == gross == money.to_major(entry.gross)
        assert -gross.as_tuple().exponent == money.places(currency)
