"""Puts a recorded release's databases and files where a `LiveShop` will find them."""

import json
import re
import sqlite3
import subprocess
import tarfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import psycopg

from tests.support.servers import postgres_program

FIXTURES = Path(__file__).resolve().parent
RELEASES = sorted(path.parent.name for path in FIXTURES.glob("*/sqlite.tar.xz"))
ALIASES = "default catalog inventory payments shipping promotions orders sandbox".split()  # noqa: SIM905
MOMENT = re.compile(r"\d{4}-\d\d-\d\d([ T])\d\d:\d\d:\d\d")


def restore(release, shop, *, webhook_url=""):
    """As if that release had just been stopped, so no window closes as the fixture ages.

    Returns the recorder's notes.
    """
    vendor = "postgresql" if shop.database_url("default") else "sqlite"
    with tarfile.open(FIXTURES / release / f"{vendor}.tar.xz") as tar:
        files = {each.name: tar.extractfile(each).read() for each in tar if each.isfile()}
    notes = json.loads(files["notes.json"])
    last = notes["shown"][f"/api/orders/{notes['orders']['just-placed']['id']}/"]
    age = datetime.now(UTC) - datetime.fromisoformat(last["created_at"])

    def renewed(name):
        text = files.pop(name).decode().replace(notes["webhook_url"], webhook_url)
        text = text.replace("http://127.0.0.1:8000", shop.url)
        return MOMENT.sub(
            lambda old: (datetime.fromisoformat(old[0]) + age).isoformat(old[1], "seconds"), text
        )

    notes_now = json.loads(renewed("notes.json"))
    for alias in ALIASES:
        load(shop, alias, renewed(f"{alias}.sql"))
    for name, content in files.items():
        (shop.directory / name).parent.mkdir(parents=True, exist_ok=True)
        (shop.directory / name).write_bytes(content)
    return notes_now


def load(shop, alias, dump):
    if url := shop.database_url(alias):
        server, _, name = url.rpartition("/")
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f'CREATE DATABASE "{name}"')
        psql = [postgres_program("psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", url]
        subprocess.run(psql, input=dump, text=True, check=True, stdout=subprocess.DEVNULL)
    else:
        (shop.directory / "data").mkdir(exist_ok=True)
        with closing(sqlite3.connect(shop.directory / "data" / f"{alias}.sqlite3")) as database:
            database.executescript(dump)
