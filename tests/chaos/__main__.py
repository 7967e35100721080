"""Places orders over HTTP while killing, freezing, stalling and cutting off real processes."""

import argparse
import random
import shutil
import sys
import tempfile

from tests.chaos.run import run
from tests.support import servers

RECOVERY_TARGET_SECONDS = 5


def main():
    parser = argparse.ArgumentParser(prog="make chaos", description=__doc__)
    parser.add_argument("--orders", type=int, default=10_000)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument(
        "--seed",
        type=int,
        default=random.randrange(10**6),
        help="fixes the orders and the faults, though not how processes interleave",
    )
    parser.add_argument("--pooled", action="store_true", help="connect through PgBouncer")
    options = parser.parse_args()
    if min(options.orders, options.faults) < 1:
        parser.error("--orders and --faults must be 1 or more")
    if missing := servers.missing():
        return f"Install {' and '.join(missing)} first."

    directory = tempfile.mkdtemp(prefix="shop-chaos-")
    print(f"Seed {options.seed}. The processes' logs are in {directory}.", flush=True)
    report = run(directory, **vars(options))
    print(report)
    problems = report.violations
    if report.recovery_seconds > RECOVERY_TARGET_SECONDS:
        problems.append(f"A killed worker's orders took over {RECOVERY_TARGET_SECONDS} s.")
    if report.leases_lost_in_the_calm:
        problems.append("Leases were lost with no fault to blame.")
    if problems:
        return "\n".join([*problems[:50], f"FAILED with {len(problems)} violations."])
    shutil.rmtree(directory)
    print("Nothing was lost.")
    return 0


sys.exit(main())
