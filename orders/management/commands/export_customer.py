from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from orders.api.customer_export import as_file, export
from orders.management.failing import in_words


class Command(BaseCommand):
    help = "Writes all that the shop holds about one buyer, as JSON."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", metavar="EMAIL", help="in any case")

    def handle(self, *args: Any, email: str, **options: Any) -> None:
        with in_words():
            self.stdout.write(as_file(export(email)))
