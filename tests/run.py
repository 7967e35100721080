"""Runs the suite embedded, then on throwaway PostgreSQL and Redis. Arguments go to pytest."""

import os
import subprocess
import sys

from tests.support import servers


def pytest(*args, **environment):
    command = [sys.executable, "-m", "pytest", *args, *sys.argv[1:]]
    return subprocess.run(command, env=os.environ | environment).returncode


def on_services():
    if missing := servers.missing():
        print(
            f"LEFT OUT: the tests on PostgreSQL and Redis (races, real workers, outages), "
            f"because {' and '.join(missing)} could not be found."
        )
        return 1 if os.environ.get("CI") else 0
    # No test here outlives the server, so none needs its writes to reach the disk.
    with servers.Postgres(fsync="off") as postgres:
        return pytest("-m", "not embedded", TEST_POSTGRES_URL=postgres.url())


if __name__ == "__main__":
    results = [pytest(), on_services()]
    # Arguments may select tests that belong to one pass only; pytest calls the other empty (5).
    sys.exit(0 if sorted(results) in ([0, 0], [0, 5]) and (sys.argv[1:] or 5 not in results) else 1)
