"""A German shop with two rates, and what the tests of its books do to it."""

import csv
import io
from datetime import date
from uuid import uuid4

from backoffice.books.files import export
from catalog.models import Product, ShippingMethod, TaxRate
from orders import books
from orders.models import Seller
from payments import contract as payments
from payments.sandbox import ledger
from shipping import contract as shipping

BERLIN = {"line1": "Hauptstraße 1", "city": "Berlin", "region": "", "postal_code": "10115"}
BERLIN |= {"country": "DE"}
SELLER = {"name": "Example GmbH", "address": BERLIN, "tax_id": "DE123456789"}
SELLER |= {"email": "shop@example.com"}
BASKET = {"KETTLE": 1, "BOOK": 1}
ALWAYS = (date(2000, 1, 1), date(2999, 1, 1))


def stock_the_shop(world):
    world.add_product("KETTLE", price=3570, stock=1000, name="Kettle")
    world.add_product("BOOK", price=2140, stock=1000, name="Book")
    Product.objects.filter(sku="BOOK").update(tax_class="reduced")
    ShippingMethod.objects.create(code="post", name="Post", price=490, countries=["DE", "FR", "US"])
    TaxRate.objects.create(country="DE", percent=19, included=True, classes={"reduced": "7"})


def add_seller():
    return Seller.objects.create(**SELLER | {"address": BERLIN | {"name": "", "line2": ""}})


def sell(world, items=BASKET, **fields):
    return world.buy(items, **{"address": BERLIN} | fields)


def send_off(world, order):
    shipping.dispatch(order.id, tracking_number=str(order.number), actor="tests")
    world.run()
    return world.fresh(order)


def bank(world, order, state, amount=None):
    reference = payments.statement(order.id).reference
    ledger.dispute(reference, amount or order.total, payments.DisputeState(state))
    payments.report("sandbox", reference)
    world.run()


def refund_outside(world, order, amount):
    reference = payments.statement(order.id).reference
    ledger.refund(reference, uuid4(), amount)
    payments.report("sandbox", reference)
    world.run()


def rates(owner):
    return [(each.percent, each.net, each.tax) for each in owner.taxes]


def rows(first=ALWAYS[0], last=ALWAYS[1]):
    return [(e.kind, e.invoice, e.percent, e.net, e.tax) for e in books.entries(first, last)]


def exported(first, last, format="csv"):
    export(file := io.BytesIO(), first, last, format=format)
    return file.getvalue()


def table(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
