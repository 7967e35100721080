"""Whenever a product is deleted and restocked, one of the two gives way."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from django.contrib.admin.models import LogEntry
from django.db import OperationalError, connections
from django.db.models.signals import post_delete

from backoffice.stockroom import Stockroom
from catalog.models import Product
from inventory import contract as inventory
from inventory import levels
from shipping import contract as shipping
from shop.db import locks
from shop.db.connections import release_connections
from shop.errors import Conflict, Invalid
from tests.catalog.goods import form_of
from tests.catalog.test_admin import delete
from tests.support.returns import make_return

SKU = "SH-S-RED"
RESTOCKS = {
    "count": lambda: inventory.set_on_hand({SKU: 3}, actor="tests"),
    "adjustment": lambda: levels.adjust(SKU, 3, actor="tests", reason="Found"),
}


@pytest.fixture(params=["product", "group", "variant"])
def remove(request, shirt, operator):
    inventory.set_on_hand({variant.sku: 0 for variant in shirt.variants.all()}, actor="tests")
    assert shirt.variants.order_by("position").first().sku == SKU
    return {
        "product": lambda: delete(operator, Product.objects.get(sku=SKU)),
        "group": lambda: delete(operator, shirt),
        "variant": lambda: form_of(operator, shirt)(variants_0_DELETE="on"),
    }[request.param]


@pytest.fixture
def sold_out(world):
    world.add_product("A", price=1000, stock=1)
    order = world.buy({"A": 1})
    shipping.dispatch(order.id, tracking_number="T1", actor="tests")
    world.run()
    return order


def elsewhere(call):
    """On other connections, which see only what is committed, and wait for no lock."""

    def run():
        try:
            with locks.waiting_at_most(locks.BARELY_MS):
                return call()
        finally:
            release_connections()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(run).exception()


@contextmanager
def once_deleted(act):
    def receive(instance, **signal):
        if instance.sku == SKU:
            act()

    post_delete.connect(receive, Product)
    try:
        yield
    finally:
        post_delete.disconnect(receive, Product)


@pytest.mark.services
def test_units_that_come_after_the_page_has_looked_stop_the_deletion(world, remove, monkeypatch):
    keeping, sent = Stockroom.keeping, []

    def look_and_then_restock(self, skus):
        kept = keeping(self, skus)
        if connections["catalog"].in_atomic_block and not sent:
            sent.append(elsewhere(RESTOCKS["adjustment"]))
        return kept

    monkeypatch.setattr(Stockroom, "keeping", look_and_then_restock)

    assert re.search(f"{SKU} has 3 on hand|Someone else has changed this", remove().text)
    assert not LogEntry.objects.exists()
    assert (sent, Product.objects.filter(sku=SKU).exists()) == ([None], True)


@pytest.mark.services
@pytest.mark.parametrize("road", RESTOCKS)
def test_units_that_come_during_a_deletion_wait_and_are_refused(world, remove, road):
    met = []
    with once_deleted(lambda: met.append(elsewhere(RESTOCKS[road]))):
        remove()

    assert [type(error) for error in met] == [OperationalError]
    with pytest.raises(Invalid, match="No product has"):
        RESTOCKS[road]()


@pytest.mark.services
@pytest.mark.parametrize("road", RESTOCKS)
def test_a_product_cannot_go_once_a_restock_has_found_it(world, remove, road, monkeypatch):
    require, met = levels.require_products, []

    def find_and_then_delete(*args, **kwargs):
        require(*args, **kwargs)
        if not met:
            met.append(elsewhere(remove))

    monkeypatch.setattr(levels, "require_products", find_and_then_delete)
    RESTOCKS[road]()

    assert (world.stock(SKU), Product.objects.filter(sku=SKU).exists()) == ((3, 0), True)


def test_deleting_a_product_that_never_had_stock_leaves_no_level(world, operator):
    delete(operator, Product.objects.create(sku="NEW", name="New", price=100))

    assert (Product.objects.filter(sku="NEW").exists(), inventory.levels(["NEW"])) == (False, {})


def test_a_deleted_product_can_be_returned_but_not_restocked(world, operator, sold_out):
    delete(operator, Product.objects.get(sku="A"))
    with pytest.raises(Conflict, match="A is no longer in the catalog"):
        make_return(sold_out, restock={"A": 1})

    make_return(sold_out, damaged={"A": 1})
    world.run()
    assert (world.kept(sold_out), world.stock("A")) == ((1000, 1000), (0, 0))


def test_a_return_restocks_nothing_that_is_deleted_while_it_runs(world, operator, sold_out):
    made = make_return(sold_out, restock={"A": 1})
    delete(operator, Product.objects.get(sku="A"))
    world.run()

    assert (world.fresh(made).status, world.stock("A"), world.findings()) == (
        "completed",
        (0, 0),
        [],
    )
    assert "0 back on sale. A is no longer in the catalog." in [e.detail for e in made.timeline]
