from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from catalog.models import Product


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


@pytest.fixture
def importer(empty_databases, tmp_path):
    return Importer(tmp_path)
