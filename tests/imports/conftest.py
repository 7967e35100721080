import csv
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from catalog import contract as catalog
from catalog.models import Product
from inventory import contract as inventory
from tests.catalog.conftest import media
from tests.catalog.goods import photo
from tests.events.conftest import receiver

__all__ = ["media", "receiver"]


class Importer:
    """Runs the commands on a file's text or bytes."""

    def __init__(self, directory):
        self.path = directory / "upload.csv"

    def run(self, command, content, *flags):
        self.path.write_bytes(content.encode() if isinstance(content, str) else content)
        output = StringIO()
        call_command(command, str(self.path), *flags, stdout=output)
        return output.getvalue()

    def products(self, content, *flags):
        return self.run("import_products", content, *flags)

    def stock(self, content, *flags):
        return self.run("import_stock", content, *flags)

    def refusal(self, content, *flags, command="import_products"):
        before = self.catalog()
        with pytest.raises(CommandError) as raised:
            self.run(command, content, *flags)
        assert self.catalog() == before
        return str(raised.value)

    def catalog(self):
        return {p.sku: (p.name, p.price, p.description) for p in Product.objects.all()}

    def both(self, content, *flags):
        return self.products(content, *flags) + self.stock(content, *flags)

    def values(self, *fields):
        """By SKU. One field gives its value, and several a tuple."""
        found = catalog.stored_values(self.catalog(), fields)
        rows = {sku: tuple(row[field] for field in fields) for sku, row in found.items()}
        return rows if fields[1:] else {sku: value for sku, (value,) in rows.items()}

    def levels(self):
        """Units on hand by SKU, or None where they are not counted."""
        found = inventory.levels(self.catalog()).values()
        return {level.sku: level.on_hand if level.tracked else None for level in found}

    def export(self, suffix="csv"):
        call_command("export_products", str(path := self.path.with_name(f"export.{suffix}")))
        return path.read_bytes()


def edited(content, number, **cells):
    """A CSV file with other cells in one row, which is numbered as a spreadsheet would."""
    text = content.decode() if isinstance(content, bytes) else content
    rows = list(csv.reader(StringIO(text.removeprefix("\ufeff"))))
    for heading, cell in cells.items():
        rows[number - 1][rows[0].index(heading)] = cell
    csv.writer(file := StringIO()).writerows(rows)
    return file.getvalue()


@pytest.fixture
def server(receiver):
    """Has a photo at every address but missing.jpg."""
    picture = photo((40, 30))

    def answer(handler):
        if handler.path.endswith("missing.jpg"):
            return handler.reply(404)
        handler.reply(200, Content_Length=len(picture))
        return handler.wfile.write(picture)

    receiver.answer = answer
    return receiver


@pytest.fixture
def sample(server):
    """A file's text, whose images are on the test's own server."""
    folder = Path(__file__).with_name("samples")
    return lambda name: (folder / f"{name}.csv").read_text().replace("{server}", server.url)


@pytest.fixture
def importer(empty_databases, tmp_path):
    return Importer(tmp_path)
