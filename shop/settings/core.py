"""Apps, databases, the secret key and the currency."""

import os
from contextlib import suppress
from tempfile import NamedTemporaryFile

from babel.numbers import is_currency
from django.core.exceptions import ImproperlyConfigured
from django.core.management.utils import get_random_secret_key

from shop.db.config import database
from shop.settings.environment import SHOP_DATA_DIR as SHOP_DATA_DIR
from shop.settings.environment import checked, count, env, up_to
from shop.settings.plugins import SHOP_PLUGINS

SHOP_CONTEXTS = ("catalog", "inventory", "payments", "shipping", "promotions", "orders")
# Apps that own the database alias of their name. The sandbox's ledger stands in for a provider's.
SHOP_DATABASE_OWNERS = (*SHOP_CONTEXTS, "sandbox")
# Apps whose tables are in another's database.
SHOP_DATABASE_GUESTS = {"sandbox_carrier": "sandbox"}

# The flows that the engine runs, beside those of plugins.
SHOP_FLOWS = [
    "orders.checkout.CHECKOUT",
    "orders.returning.RETURN",
    "orders.labels.LABEL",
    "orders.erasing.ERASURE",
]

# What `shop migrate` calls once every database is up to date.
SHOP_AFTER_MIGRATING = "orders.upgrading.catch_up"

INSTALLED_APPS = [
    *SHOP_PLUGINS,  # first, so that their static files and commands override Shop's
    "shop",
    "saga",
    *SHOP_CONTEXTS,
    "payments.sandbox",
    "payments.stripe",
    "shipping.sandbox",
    "storefront",
    "backoffice",
    "backoffice.console.apps.ConsoleConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "axes",
    "django_celery_beat",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "rest_framework_api_key",
]

_pool_size_is_set = bool(env.str("SHOP_DATABASE_POOL_SIZE", "").strip())
_pool_size = count("SHOP_DATABASE_POOL_SIZE", 1) if _pool_size_is_set else None
DATABASES = {
    alias: database(
        alias,
        own_url="" if alias == "default" else env.str(f"SHOP_{alias.upper()}_DATABASE_URL", ""),
        shared_url=env.str("SHOP_DATABASE_URL", ""),
        data_dir=SHOP_DATA_DIR,
        pool_size=_pool_size,
    )
    for alias in ("default", *SHOP_DATABASE_OWNERS)
}
SHOP_DATABASE_CLOCK = "sqlite" not in DATABASES["default"]["ENGINE"]  # see shop.db.clock
DATABASE_ROUTERS = ["shop.db.router.ContextRouter"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

if any("sqlite" in config["ENGINE"] for config in DATABASES.values()):
    SHOP_DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)


def _kept_secret_key() -> str:
    if "sqlite" not in DATABASES["default"]["ENGINE"]:
        raise ImproperlyConfigured("SHOP_SECRET_KEY is required with PostgreSQL.")
    path = SHOP_DATA_DIR / "secret_key"
    if not path.exists():
        # Linked into place, so that processes which start together agree on one whole key.
        with NamedTemporaryFile("w", dir=SHOP_DATA_DIR) as draft, suppress(FileExistsError):
            draft.write(get_random_secret_key())
            draft.flush()
            os.link(draft.name, path)
    return path.read_text()


SECRET_KEY = env.str("SHOP_SECRET_KEY", "") or _kept_secret_key()

SHOP_NAME = env.str("SHOP_NAME", "Shop")
SHOP_DEMO = env.bool("SHOP_DEMO", False)  # set by `shop demo` for the server that it starts

SHOP_CURRENCY = env.str("SHOP_CURRENCY", "USD").strip().upper()
if not is_currency(SHOP_CURRENCY):
    raise ImproperlyConfigured(f"SHOP_CURRENCY must be an ISO 4217 code, not {SHOP_CURRENCY!r}.")

SHOP_POINTS_PERCENT = checked("SHOP_POINTS_PERCENT", "1", up_to(100), "from 0 to 100")

LANGUAGE_CODE = "en-us"
TIME_ZONE = env.str("SHOP_TIME_ZONE", "UTC")
