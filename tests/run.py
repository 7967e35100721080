"""Runs the suite embedded and, beside it, on throwaway PostgreSQL and Redis.

Arguments go to pytest.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager

from tests.support import servers

PYTEST = [sys.executable, "-m", "pytest", *sys.argv[1:]]
# A file's tests share its servers, so they stay in one process.
EMBEDDED = [*PYTEST, *([] if sys.argv[1:] else ["--numprocesses=2", "--dist=loadfile"])]
BESIDE = [*PYTEST, "-p", "no:cacheprovider", "-m"]
# Real processes spend most of their time waiting, and have leases to keep: the others give way.
ON_POSTGRESQL = {
    "On PostgreSQL": ["nice", *BESIDE, "not embedded and not services"],
    "What needs PostgreSQL and Redis": [*BESIDE, "not embedded and services"],
}
NOTHING_SELECTED = 5


def embedded_alone(missing):
    status = subprocess.run(EMBEDDED).returncode
    print(
        "LEFT OUT: the tests on PostgreSQL and Redis (races, real workers, outages), "
        f"because {' and '.join(missing)} could not be found."
    )
    return status or bool(os.environ.get("CI"))


@contextmanager
def on_postgresql(command):
    """The process, and the file that takes its output."""
    # No test here outlives the server, so none needs its writes to reach the disk.
    with servers.Postgres(fsync="off") as postgres, tempfile.TemporaryFile("w+") as output:
        environment = os.environ | {"TEST_POSTGRES_URL": postgres.url()}
        with subprocess.Popen(command, env=environment, stdout=output, stderr=output) as process:
            yield process, output


def all_passes():
    with ExitStack() as stack:
        beside = {
            title: stack.enter_context(on_postgresql(each)) for title, each in ON_POSTGRESQL.items()
        }
        print("Embedded, on SQLite:", flush=True)
        statuses = {subprocess.run(["nice", *EMBEDDED]).returncode}
        for title, (process, output) in beside.items():
            statuses.add(process.wait())
            output.seek(0)
            print(f"\n{title}:\n{output.read()}", end="", flush=True)
    # Arguments may select tests that belong to one pass only.
    return statuses != {0} and not (sys.argv[1:] and statuses == {0, NOTHING_SELECTED})


if __name__ == "__main__":
    sys.exit(embedded_alone(missing) if (missing := servers.missing()) else all_passes())
