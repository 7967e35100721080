from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from orders.erasure import starting
from orders.management.failing import in_words


class Command(BaseCommand):
    help = "Starts erasing one buyer's data, for good. Exits 1 with the reason if it cannot start."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email", metavar="EMAIL", help="in any case")

    def handle(self, *args: Any, email: str, **options: Any) -> None:
        with in_words():
            erasure = starting.erase(email, actor="command line")
        self.stdout.write(f"{starting.summary(erasure)} The running shop carries it out.")
