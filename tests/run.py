"""Runs the quick tests, or with --slow all the others. Further arguments go to pytest.

Tests that are named by their path all run, slow or not, on each database that they are meant for.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support import servers

PYTEST = [sys.executable, "-m", "pytest", "--tb=short"]
NOTHING_SELECTED = 5
# A file's tests share its servers, so they stay in one process.
ON_EVERY_CORE = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]


class Pass(NamedTuple):
    title: str
    markers: str
    on_postgresql: bool = False
    niceness: int = 0

    @contextmanager
    def start(self, arguments, output=None):
        command = ["nice", f"-n{self.niceness}", *PYTEST, "-m", self.markers]
        environment = os.environ | {"TEST_POSTGRES_URL": ""}
        with ExitStack() as stack:
            if self.on_postgresql:
                # No test here outlives the server, so none needs its writes to reach the disk.
                postgres = stack.enter_context(servers.Postgres(fsync="off"))
                environment["TEST_POSTGRES_URL"] = postgres.url()
            print(f"{self.title}...", flush=True)
            yield stack.enter_context(
                subprocess.Popen(command + arguments, env=environment, stdout=output, stderr=output)
            )


QUICK = Pass("The quick tests, on SQLite", "not slow and not services")
# Real processes spend most of their time waiting, and have leases to keep: the others give way.
SLOW = [
    Pass("What needs PostgreSQL and Redis", "services", on_postgresql=True),
    Pass("The slow tests, on SQLite", "slow and not services", niceness=5),
    Pass("Again on PostgreSQL", "not embedded and not services", on_postgresql=True, niceness=10),
]
NAMED = [Pass("On SQLite", ""), Pass("On PostgreSQL", "not embedded", on_postgresql=True)]


def possible(passes):
    if not (missing := " and ".join(servers.missing())):
        return passes
    if os.environ.get("CI"):
        sys.exit(f"{missing} could not be found.")
    print(f"LEFT OUT: the tests on PostgreSQL and Redis, because {missing} could not be found.")
    return [each for each in passes if not each.on_postgresql]


def in_turn(passes, arguments):
    """Their exit statuses. It stops at a failure, so that is the last thing shown."""
    for each in passes:
        with each.start(arguments) as process:
            yield process.wait()
        if process.returncode not in (0, NOTHING_SELECTED):
            return


def side_by_side(passes, arguments):
    """Their exit statuses. Failures are shown last."""
    with ExitStack() as stack:
        outputs = {each: stack.enter_context(tempfile.TemporaryFile("w+")) for each in passes}
        processes = {
            each: stack.enter_context(each.start(["-pno:cacheprovider", *arguments], output))
            for each, output in outputs.items()
        }
        statuses = {each: process.wait() for each, process in processes.items()}
        for each in sorted(passes, key=lambda each: statuses[each] != 0):
            outputs[each].seek(0)
            print(f"\n{each.title}:\n{outputs[each].read()}", end="", flush=True)
    return statuses.values()


def main(given):
    """Whether all is well."""
    arguments = [each for each in given if each != "--slow"]
    if "--long" in given or any(map(names_tests, given)):
        statuses = in_turn(possible(NAMED), arguments)
    elif "--slow" in given:
        statuses = side_by_side(possible(SLOW), ["--quiet", *arguments])
    else:
        statuses = in_turn([QUICK], arguments or ["--quiet", *ON_EVERY_CORE])
    # Arguments may select tests that belong to one pass only.
    return set(statuses) - ({NOTHING_SELECTED} if arguments else set()) == {0}


def names_tests(argument):
    return (
        Path(argument.partition("::")[0]).resolve().is_relative_to(Path(__file__).resolve().parent)
    )


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
