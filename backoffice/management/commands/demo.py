import json
import os
import secrets
import shlex
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError, call_command

from backoffice.demo import coupons, databases, products, rates
from orders.api.input import EXAMPLE
from shop.models import ApiKey
from shop.web import server

HOST = "127.0.0.1"

WELCOME = """
The demo shop takes pretend money. Stop it with Ctrl-C.

  Shop     {url}/
  API      {url}/api/
  Admin    {url}/admin/
  Login    admin
  Password {password}
  API key  {key}

The admin's home page can load sample orders and take services down. Coupons: {coupons}.

Place an order:

curl {url}/api/orders/ -H 'Authorization: Api-Key {key}' -H 'Prefer: wait=5' \
-H 'Content-Type: application/json' -d {body}
"""


class Command(BaseCommand):
    help = "Sets up a shop with demo data and pretend money, and serves it on this machine only."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        if settings.SHOP_REDIS_URL:
            raise CommandError("The demo runs its own worker. Unset SHOP_REDIS_URL.")
        server.require_free(HOST, port)
        url = server.served_url(HOST, port)
        # The environment is for the server's process, and the settings are for this one.
        os.environ.update(SHOP_PAYMENTS="sandbox", SHOP_DEMO="true")
        settings.SHOP_PAYMENTS, settings.SHOP_DEMO = "sandbox", True
        settings.SHOP_BASE_URL = settings.SHOP_PUBLIC_URL or url
        databases.claim()
        call_command("migrate", verbosity=0)
        server.require_fit_to_trade(list(settings.DATABASES))
        products.load()
        rates.load()
        coupons.load()
        body = shlex.quote(json.dumps(EXAMPLE))
        codes = ", ".join(coupons.CODES)
        welcome = WELCOME.format(url=url, body=body, coupons=codes, **self._credentials())
        server.serve(host=HOST, port=port, workers=1, greeting=welcome)

    def _credentials(self) -> dict[str, str]:
        """Made once and kept in the data folder, so that each start can print them."""
        path = settings.SHOP_DATA_DIR / "demo_credentials.json"
        if not (path.exists() and User.objects.filter(username="admin").exists()):
            password = secrets.token_urlsafe(12)
            User.objects.filter(username="admin").delete()
            User.objects.create_superuser("admin", "admin@example.com", password)
            _, key = ApiKey.objects.create_key(name="demo", scope=ApiKey.Scope.MANAGE)
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
            path.write_text(json.dumps({"password": password, "key": key}))
        return dict(json.loads(path.read_text()))
