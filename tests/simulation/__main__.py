"""Runs many seeds side by side, or replays one. Exits 1 if any has a complaint."""

import argparse
import gc
import multiprocessing
import os
import sys
import time
from collections import Counter
from dataclasses import replace
from functools import partial

import django
from tqdm import tqdm


def arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
    parser.add_argument("--seeds", type=int, default=1000, help="how many (default: 1000)")
    parser.add_argument("--first", type=int, default=0, help="the first of them (default: 0)")
    parser.add_argument("--orders", type=int, default=100, help="for each seed (default: 100)")
    parser.add_argument("--seed", type=int, help="replay this one, and print its history")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="default: one a core")
    options = parser.parse_args()
    if min(options.seeds, options.orders, options.jobs) < 1:
        parser.error("--seeds, --orders and --jobs must be 1 or more")
    return options


def open_databases():
    """In memory, so that each forked job has a copy of its own."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    os.environ.pop("TEST_POSTGRES_URL", None)
    from django.conf import settings
    from django.core.management import call_command

    for config in settings.DATABASES.values():
        config["NAME"] = ":memory:"
    django.setup()
    for alias in settings.DATABASES:
        call_command("migrate", database=alias, verbosity=0, skip_checks=True)
    gc.freeze()
    gc.set_threshold(50_000)


def one(seed, orders):
    from tests.simulation.run import simulate

    try:
        return seed, replace(simulate(seed, orders=orders), history=[])
    except Exception as error:
        error.add_note(f"Replay it with --seed {seed} --orders {orders}.")
        raise


def replay(seed, orders):
    from tests.simulation.run import simulate

    result = simulate(seed, orders=orders)
    print(*(f"{at:9.3f}  {what}" for at, what in result.history), sep="\n")
    print(*result.complaints or ["No complaints."], f"Digest: {result.digest}", sep="\n")
    return bool(result.complaints)


def survey(seeds, orders, jobs):
    endings, faults, failed, started = Counter(), Counter(), 0, time.monotonic()
    with multiprocessing.get_context("fork").Pool(jobs) as pool:
        results = pool.imap_unordered(partial(one, orders=orders), seeds)
        for seed, result in tqdm(results, total=len(seeds), unit=" seeds", disable=None):
            endings += result.endings
            faults += result.fault_counts
            if result.complaints:
                failed += 1
                tqdm.write(f"FAILED: python -m tests.simulation --seed {seed} --orders {orders}")
                tqdm.write("\n".join(f"  {complaint}" for complaint in result.complaints[:5]))
    for title, counts in (("orders", endings), ("faults", faults)):
        print(f"{counts.total():9,} {title}")
        print(*(f"{n:13,} {name}" for name, n in counts.most_common()), sep="\n")
    print(f"{len(seeds):,} seeds in {time.monotonic() - started:.0f} s: {failed} failed.")
    return bool(failed)


if __name__ == "__main__":
    options = arguments()
    open_databases()
    if options.seed is not None:
        sys.exit(replay(options.seed, options.orders))
    seeds = range(options.first, options.first + options.seeds)
    sys.exit(survey(seeds, options.orders, options.jobs))
