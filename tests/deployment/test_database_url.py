import os
from urllib.parse import quote

import psycopg
import pytest
from django.db.utils import ConnectionHandler

from shop.db.config import database

pytestmark = pytest.mark.services


def test_options_in_the_url_apply_beside_the_shops_timeouts(tmp_path):
    server = os.environ["TEST_POSTGRES_URL"].rpartition("/")[0]
    options = quote("-c search_path=tenant -c statement_timeout=7s")
    url = f"{server}/postgres?options={options}"
    config = database("default", own_url="", shared_url=url, data_dir=tmp_path, pool_size=1)
    parameters = ConnectionHandler({"default": config})["default"].get_connection_params()

    with psycopg.connect(**parameters) as connection:
        shown = [
            connection.execute(f"SHOW {name}").fetchone()[0]
            for name in ("search_path", "statement_timeout", "lock_timeout")
        ]

    assert shown == ["tenant", "7s", "5s"]
