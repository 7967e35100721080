"""Stores a release's data as a fixture, on SQLite and on PostgreSQL.

    python -m tests.upgrade.record 0.2.0
    python -m tests.upgrade.record 0.1.0 --checkout FOLDER

The first runs this code. The second runs a checkout of the first release, commit e21066b.
"""

import argparse
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.support.live import ROOT, LiveShop
from tests.support.servers import Postgres, postgres_program
from tests.upgrade.fixtures import ALIASES, FIXTURES

RECORDER = Path(__file__).parent / "recorder"
# These tie a dump to the newest psql and server.
UNPORTABLE = ("\\restrict", "\\unrestrict", "SET transaction_timeout")


def dump(shop, alias):
    if url := shop.database_url(alias):
        command = [postgres_program("pg_dump"), "--no-owner", "--no-privileges", url]
    else:
        command = ["sqlite3", shop.directory / "data" / f"{alias}.sqlite3", ".dump"]
    lines = subprocess.check_output(command, text=True).splitlines(keepends=True)
    return "".join(line for line in lines if not line.startswith(UNPORTABLE))


def unowned(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def record(archive, checkout, **environment):
    with tempfile.TemporaryDirectory() as directory:
        shop = LiveShop(directory, PYTHONPATH=str(checkout), **environment)
        shop.program = [sys.executable]
        shop.command(RECORDER / ("current.py" if checkout == ROOT else "first.py"))
        for alias in ALIASES:
            Path(directory, f"{alias}.sql").write_text(dump(shop, alias))
        with tarfile.open(archive, "w:xz") as tar:
            for name in ("notes.json", "data/media", *(f"{alias}.sql" for alias in ALIASES)):
                tar.add(Path(directory, name), name, filter=unowned)
    print(archive.relative_to(ROOT))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version")
    parser.add_argument("--checkout", type=lambda path: Path(path).resolve(), default=ROOT)
    options = parser.parse_args()
    # The first release's own, smaller fixture has the plain name.
    folder = FIXTURES / options.version.replace("0.1.0", "0.1.0-full")
    folder.mkdir(exist_ok=True)
    record(folder / "sqlite.tar.xz", options.checkout)
    with Postgres(fsync="off") as postgres:
        record(folder / "postgresql.tar.xz", options.checkout, SHOP_DATABASE_URL=postgres.url())


if __name__ == "__main__":
    main()
