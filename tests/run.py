"""Runs the suite embedded and, beside it, on throwaway PostgreSQL and Redis.

Arguments go to pytest.
"""

import os
import subprocess
import sys
import tempfile

from tests.support import servers

PYTEST = [sys.executable, "-m", "pytest", *sys.argv[1:]]
# The whole of the embedded pass is twice as long as the other. A file's tests share its servers.
EMBEDDED = [*PYTEST, *([] if sys.argv[1:] else ["--numprocesses=2", "--dist=loadfile"])]
NOTHING_SELECTED = 5


def embedded_alone(missing):
    status = subprocess.run(EMBEDDED).returncode
    print(
        "LEFT OUT: the tests on PostgreSQL and Redis (races, real workers, outages), "
        f"because {' and '.join(missing)} could not be found."
    )
    return status or bool(os.environ.get("CI"))


def both_passes():
    # No test here outlives the server, so none needs its writes to reach the disk.
    with servers.Postgres(fsync="off") as postgres, tempfile.TemporaryFile("w+") as output:
        with subprocess.Popen(
            [*PYTEST, "-m", "not embedded", "-p", "no:cacheprovider"],
            env=os.environ | {"TEST_POSTGRES_URL": postgres.url()},
            stdout=output,
            stderr=output,
        ) as on_services:
            print("Embedded, on SQLite:", flush=True)
            statuses = {subprocess.run(EMBEDDED).returncode, on_services.wait()}
        output.seek(0)
        print(f"\nOn PostgreSQL and Redis:\n{output.read()}", end="")
    # Arguments may select tests that belong to one pass only.
    return statuses != {0} and not (sys.argv[1:] and statuses == {0, NOTHING_SELECTED})


if __name__ == "__main__":
    sys.exit(embedded_alone(missing) if (missing := servers.missing()) else both_passes())
