from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError

from shop.models import ApiKey


class Command(BaseCommand):
    help = "Creates an API key and prints it. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the caller; to rotate a key, use its name again")
        parser.add_argument("--scope", choices=ApiKey.Scope.values, default=ApiKey.Scope.ORDER)

    def handle(self, *args: Any, name: str, scope: str, **options: Any) -> None:
        try:
            name = ApiKey._meta.get_field("name").clean(name.strip(), None)
        except ValidationError as error:
            raise CommandError(f"name: {' '.join(error.messages)}") from None
        _, secret = ApiKey.objects.create_key(name=name, scope=scope)
        self.stdout.write(secret)
