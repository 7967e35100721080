"""The product's settings, on throwaway databases. `tests.run` supplies PostgreSQL's address."""

import atexit
import os
import shutil
import tempfile

_data_dir = tempfile.mkdtemp(prefix="shop-tests-")
atexit.register(shutil.rmtree, _data_dir, ignore_errors=True)

# Whatever shop the developer's shell points at, tests must never reach it.
for _name in [name for name in os.environ if name.startswith(("SHOP_", "OTEL_"))]:
    del os.environ[_name]
os.environ.update(
    SHOP_DATA_DIR=_data_dir,
    SHOP_DATABASE_URL=os.environ.get("TEST_POSTGRES_URL", ""),
    SHOP_DATABASE_POOL_SIZE="12",
    SHOP_SECRET_KEY="only for tests",
    SHOP_PAYMENTS="sandbox",
    SHOP_PLUGINS=os.environ.get("TEST_PLUGINS", ""),
)

from shop.settings import *  # noqa: E402, F403
from shop.settings.core import DATABASES  # noqa: E402

for _config in DATABASES.values():
    _config["TEST"] = {"DEPENDENCIES": []}
    if "sqlite" in _config["ENGINE"]:
        _config["TEST"]["NAME"] = _config["NAME"]  # a file, so that threads share it
        # Without ORDER BY, PostgreSQL seldom reorders rows. Here what relies on that always fails.
        _config["OPTIONS"]["init_command"] = (
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF; PRAGMA reverse_unordered_selects=ON"
        )
    else:
        _config["TEST"]["NAME"] = f"test_{os.getpid()}_{_config['NAME']}"

SHOP_DATABASE_CLOCK = False  # tests move this process's clock, and cannot move the server's
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each test client would list every static file
