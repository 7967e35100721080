"""What importing stock does to levels, reservations and the ledger."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest
from django.db import connections

from backoffice.imports.stock import StockImport
from catalog import contract as catalog
from inventory import contract as inventory
from inventory.models import Movement
from saga.outcomes import Done


def test_a_count_includes_the_reserved_units_and_leaves_them_reserved(world, importer):
    world.buy({"MOUSE": 3})

    assert "0 created, 1 updated, 1 unchanged" in importer.stock("sku,stock\nMOUSE,3\nCABLE,100\n")
    assert world.stock("MOUSE") == (0, 3)
    movement = Movement.objects.get(actor="command line")
    assert (movement.available, movement.reason) == (-2, "Imported from upload.csv")
    assert world.findings() == []


def test_a_blank_cell_leaves_the_stock_and_zero_empties_it(world, importer):
    importer.stock("sku,stock\nMOUSE,\nCABLE,0\nLAMP\n")

    assert [world.stock(sku)[0] for sku in ("MOUSE", "CABLE", "LAMP")] == [5, 0, 45]


def test_each_command_reads_only_its_own_columns(world, importer):
    importer.stock("sku,name,price,stock\nMOUSE,,free,7\n")
    importer.products("sku,price,stock\nMOUSE,1,many\n")

    assert (importer.catalog()["MOUSE"][1], world.stock("MOUSE")) == (100, (7, 0))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("MOUSE,2", "column stock: MOUSE has 5 on hand, 3 of them reserved"),
        ("mouse,9", "column sku: 'mouse' is not in the catalog"),
        ("CABLE,9", "column sku: The SKU 'CABLE' is repeated"),
        ("LAMP,-1", "column stock: '-1' is negative"),
        ("LAMP,+1", "column stock: '+1' is not a number of units"),
        ("LAMP,1.5", "column stock: 1.5 is not a whole number"),
        ("LAMP,5.000", "column stock: '5.000' is ambiguous"),
        (f"LAMP,{10**30}", "column stock: LAMP cannot have more than"),
    ],
)
def test_one_bad_row_stops_them_all(world, importer, row, message):
    world.buy({"MOUSE": 3})

    refusal = importer.refusal(f"sku,stock\nCABLE,1\n{row}\n", command="import_stock")
    assert f"Row 3, {message}" in refusal
    assert world.stock("CABLE") == (100, 0)


def test_an_order_placed_between_the_check_and_the_save_is_respected(world, importer, monkeypatch):
    def after_an_order(self, save=StockImport.save, **notes):
        world.buy({"MOUSE": 3})
        save(self, **notes)

    monkeypatch.setattr(StockImport, "save", after_an_order)

    refusal = importer.refusal("sku,stock\nCABLE,1\nMOUSE,2\n", command="import_stock")
    assert "Row 3, column stock: MOUSE has 5 on hand, 3 of them reserved" in refusal
    assert (world.stock("CABLE"), world.stock("MOUSE")) == ((100, 0), (2, 3))


@pytest.mark.services
def test_counts_and_reservations_at_once_neither_deadlock_nor_lose_units(empty_databases):
    skus = [f"S{n}" for n in range(300)]
    catalog.add_products(catalog.Listing(sku, sku, 1) for sku in skus)

    def count(rounds):
        for units in rounds:
            inventory.set_on_hand(dict.fromkeys(reversed(skus), units), actor="tests")
        connections.close_all()

    def reserve():
        for _ in range(20):
            order = inventory.Reserve(uuid4(), dict.fromkeys(skus[::7], 1))
            assert isinstance(inventory.reserve([order])[order.order_id], Done)
        connections.close_all()

    count([100])
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(count, [*range(first, 140, 2), 200]) for first in (101, 102)]
        for job in [*jobs, pool.submit(reserve), pool.submit(reserve)]:
            job.result()

    assert {(s.on_hand, s.reserved) for s in inventory.levels(skus[::7]).values()} == {(200, 40)}
    assert list(inventory.audit()) == []


@pytest.mark.embedded
def test_a_large_count_stays_linear_under_statistics_from_a_small_table(empty_databases):
    catalog.add_products(catalog.Listing(f"S{n}", "Nail", 1) for n in range(2000))
    inventory.set_on_hand({"S0": 1}, actor="tests")
    connection, thousands_of_steps = connections["inventory"], []
    connection.cursor().execute("ANALYZE")
    connection.connection.set_progress_handler(lambda: thousands_of_steps.append(1), 1000)
    try:
        inventory.set_on_hand({f"S{n}": n for n in range(2000)}, actor="tests")
    finally:
        connection.connection.set_progress_handler(None, 0)
        connection.cursor().execute("DELETE FROM sqlite_stat1")
        connection.close()

    assert 0 < len(thousands_of_steps) < 2000
