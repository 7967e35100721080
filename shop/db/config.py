"""Connection settings for one alias."""

from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

LOCK_TIMEOUT_SECONDS = 5
# How long a caller waits for a connection, and so how long it takes to learn of an outage.
CONNECT_TIMEOUT_SECONDS = 3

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
    alias: str, *, own_url: str, shared_url: str, data_dir: Path, pool_size: int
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
    # The server takes the last value of a name, so the URL can change one and keep the others.
    session = [*(f"-c {name}={value}" for name, value in SESSION.items()), given.get("options", "")]
    options = _postgres_options(pool_size) | given | {"options": " ".join(session).strip()}
    return config | {"ENGINE": "shop.db.postgresql", "OPTIONS": options}


def _sqlite(path: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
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
