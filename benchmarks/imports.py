"""Large imports and exports: python -m benchmarks.imports [--sqlite] [--size N] [--more]

Each file goes into an empty catalog, by a command whose start-up is included. The moving-in files
have five variants to a group. They name no images, so nothing is fetched.
"""

import argparse
import csv
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

from django.db import connections
from openpyxl import Workbook

from benchmarks.in_process import django_on, heading, time_command

SIZES = ["XS", "S", "M", "L", "XL"]
UNREAD = [f"Column {n}" for n in range(30)]


def rows(size, edition=1):
    yield ["sku", "name", "price", "description", "stock"]
    for n in range(size):
        description = f"Product number {n}, described in a sentence of the usual length."
        price = Decimal(f"{edition + n % 500}.{n % 100:02}")
        yield [f"{n:06}", f"Product {n}", price, description, 1000 * edition + n]


def variants(size):
    """Each with its group's number, its option, and its group's description."""
    for n in range(size):
        text = f"<p>Shirt number {n // 5}. {'Cut from linen, and <b>light</b> to wear. ' * 8}</p>"
        yield n, n // 5, SIZES[n % 5], text


def shopify_rows(size):
    head = ["Title", "Body (HTML)", "Vendor", "Type", "Published", "Status", "Option1 Name"]
    own = ["SKU", "Grams", "Inventory Tracker", "Inventory Qty", "Inventory Policy", "Price"]
    own += ["Compare At Price", "Requires Shipping", "Taxable", "Image"]
    yield ["Handle", *head, "Option1 Value", *(f"Variant {h}" for h in own), "Image Src", *UNREAD]
    for n, group, option, text in variants(size):
        first = [f"Shirt {group}", text, "Flax", f"Kind {group % 50}", "true", "active", "Size"]
        stock = ["shopify" if group % 2 else "", n % 90, "deny"]
        sold = [f"S{n:06}", 150 + n % 99, *stock, f"{9 + group % 500}.90", "999.00", "true", "true"]
        blanks = [""] * (len(UNREAD) + 2)
        yield [f"shirt-{group}", *([""] * len(head) if n % 5 else first), option, *sold, *blanks]


def woocommerce_rows(size):
    head = ["ID", "Type", "SKU", "Name", "Published", "Description", "Tax status", "Tax class"]
    head += ["In stock?", "Stock", "Weight (kg)", "Sale price", "Regular price", "Categories"]
    yield [*head, "Parent", "Attribute 1 name", "Attribute 1 value(s)", "Images", *UNREAD]
    blanks = [""] * (len(UNREAD) + 1)
    for n, group, option, text in variants(size):
        if n % 5 == 0:
            named = [
                size + group,
                "variable",
                f"W-{group}",
                f"Shirt {group}",
                1,
                text,
                "taxable",
                "",
            ]
            kind = f"Clothing > Kind {group % 50}"
            yield [*named, 1, "", ".25", "", "", kind, "", "Size", ", ".join(SIZES), *blanks]
        named = [
            n,
            "variation",
            f"W{n:06}",
            f"Shirt {group} - {option}",
            1,
            "",
            "taxable",
            "parent",
        ]
        sold = [1, n % 90, "", f"{9 + group % 500}.90", "999", ""]
        yield [*named, *sold, f"W-{group}", "Size", option, *blanks]


FILES = {"shopify.csv": shopify_rows, "woocommerce.csv": woocommerce_rows, "plain.xlsx": rows}


def write_file(path, rows):
    if path.suffix == ".xlsx":
        sheet = (workbook := Workbook(write_only=True)).create_sheet()
        for row in rows:
            sheet.append(row)
        workbook.save(path)
    else:
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)


def empty_the_catalog():
    from django.apps import apps
    from django.core.management.color import no_style

    tables = [model._meta.db_table for model in apps.get_app_config("catalog").get_models()]
    operations = connections["catalog"].ops
    operations.execute_sql_flush(operations.sql_flush(no_style(), tables))


def time_the_way_back(file):
    time_command("  again", "import_products", file)
    time_command("  export", "export_products", export := file.with_stem("export"))
    time_command("  import the export", "import_products", export)


def time_orders_meanwhile(file):
    """Each buys the first SKU that the import locks."""
    from tests.support.world import World

    for command in ("import_products", "import_stock"):
        waits = []
        with ThreadPoolExecutor(1) as pool, World() as world:
            importing = pool.submit(time_command, f"changed, {command}", command, file)
            while not importing.done():
                started = time.perf_counter()
                order = world.buy({"000000": 1})
                while not world.fresh(order).settled:
                    world.advance(1)
                waits.append(time.perf_counter() - started)
                time.sleep(0.2)
        importing.result()
        print(f"  the slowest of {len(waits)} orders meanwhile: {1000 * max(waits):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--sqlite", action="store_true")
    parser.add_argument("--more", action="store_true", help="repeats, exports, orders meanwhile")
    options = parser.parse_args()
    database = "sqlite" if options.sqlite else "postgresql"
    with django_on(database), tempfile.TemporaryDirectory() as directory:
        heading(f"{options.size:,} rows on {database}")
        for name, make_rows in FILES.items():
            empty_the_catalog()
            write_file(file := Path(directory, name), make_rows(options.size))
            time_command(f"{name}, products", "import_products", file)
            if options.more or make_rows is shopify_rows:
                time_command("  stock", "import_stock", file)
            if options.more:
                time_the_way_back(file)
        if options.more:
            write_file(file := Path(directory, "changed.csv"), rows(options.size, edition=2))
            time_orders_meanwhile(file)


if __name__ == "__main__":
    main()
