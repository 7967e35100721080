from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from shop.db.setup import require_migrated
from shop.web import server


class Command(BaseCommand):
    help = "Runs the web server. Without Redis it also runs the worker and beat."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--workers", type=int, default=1, help="web processes")

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        if workers > 1 and not settings.SHOP_REDIS_URL:
            raise CommandError("More than one worker needs SHOP_REDIS_URL.")
        server.require_fit_to_trade(require_migrated(settings.DATABASES))
        server.require_free(host, port)
        greeting = f"Serving on {server.served_url(host, port)}/"
        server.serve(host=host, port=port, workers=workers, greeting=greeting)
