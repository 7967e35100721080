"""Connection settings for one alias."""

import re
import sqlite3
from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

from shop.db.locks import LOCK_TIMEOUT_SECONDS
from shop.db.postgresql.silence import Connection

# How long a caller waits for a connection, and so how long it takes to learn of an outage.
CONNECT_TIMEOUT_SECONDS = 3
# The rest have 2. That is 20 for a process, so four of them leave a fifth of PostgreSQL's 100.
POOL_SIZES = {"orders": 4, "default": 3, "inventory": 3}
OLDEST_SQLITE = (3, 35)  # for RETURNING

# A setting in the URL's `options`, where it takes the place of the one below.
OPTION = re.compile(r"(?:-c\s*|--)([\w-]+)=((?:\\.|\S)+)")
SESSION = {
    "lock_timeout": f"{LOCK_TIMEOUT_SECONDS}s",
    # A process frozen inside a transaction must not keep its locks.
    "idle_in_transaction_session_timeout": "15s",
    "statement_timeout": "120s",
    # Nor must a host that has vanished, which the server would otherwise wait two hours for.
    "tcp_keepalives_idle": "10",
    "tcp_keepalives_interval": "5",
    "tcp_keepalives_count": "3",
    # A plan cached while a table was small would go on scanning it as it grows.
    "plan_cache_mode": "force_custom_plan",
    "random_page_cost": "1.1",
    "jit": "off",
}


def database(
    alias: str, *, own_url: str, shared_url: str, data_dir: Path, pool_size: int | None
) -> dict[str, Any]:
    if not (own_url or shared_url):
        return _sqlite(data_dir / f"{alias}.sqlite3")
    config: dict[str, Any] = environ.Env.db_url_config(own_url or shared_url)
    if "postgresql" not in config.get("ENGINE", "") or not config["NAME"]:
        variable = f"SHOP_{alias.upper()}_DATABASE_URL" if own_url else "SHOP_DATABASE_URL"
        raise ImproperlyConfigured(f"{variable} must look like postgres://user@host/shop.")
    if not own_url and alias != "default":
        config["NAME"] += f"_{alias}"
    given = config.get("OPTIONS", {})
    chosen = {
        name.replace("-", "_"): value for name, value in OPTION.findall(given.get("options", ""))
    }
    return config | {
        "ENGINE": "shop.db.postgresql",
        "OPTIONS": _postgres_options(pool_size or POOL_SIZES.get(alias, 2)) | given,
        "SESSION": {
            name: chosen.get(name, value).replace("\\", "") for name, value in SESSION.items()
        },
        "DISABLE_SERVER_SIDE_CURSORS": True,  # they outlive the transaction that a pooler lends
    }


def _sqlite(path: Path) -> dict[str, Any]:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise ImproperlyConfigured(
            f"SQLite 3.35 or later is needed, and this Python has {sqlite3.sqlite_version}. "
            "Install a newer one, or set SHOP_DATABASE_URL to use PostgreSQL."
        )
    return {
        "ENGINE": "shop.db.sqlite3",
        "NAME": str(path),
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 4 * LOCK_TIMEOUT_SECONDS,  # one lock covers the whole file
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }


def _postgres_options(pool_size: int) -> dict[str, Any]:
    return {
        "pool": {
            "connection_class": Connection,
            "min_size": 0,
            "max_size": pool_size,
            "max_idle": 10,  # a pool gives back one unused connection in each such period
            "timeout": CONNECT_TIMEOUT_SECONDS,
            # Short, or the pool's own backoff would outlast an outage by minutes.
            "reconnect_timeout": 1,
            "num_workers": 1,
        },
        "connect_timeout": CONNECT_TIMEOUT_SECONDS,
        "tcp_user_timeout": 20_000,
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "server_side_binding": True,
        "prepare_threshold": 2,
    }
