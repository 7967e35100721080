"""When to try again."""

import random
from collections.abc import Sequence
from datetime import timedelta


def by_age(age: timedelta, soonest: timedelta, latest: timedelta) -> timedelta:
    """For what may take seconds or weeks. Providers budget reads, so a pause is half its age."""
    return min(max(age / 2, soonest), latest)


def backoff(schedule: Sequence[float], attempt: int, *, at_most: float = float("inf")) -> timedelta:
    """The wait after the nth attempt. The last interval repeats; jitter only ever shortens it."""
    seconds = min(schedule[min(attempt, len(schedule)) - 1], at_most)
    return timedelta(seconds=seconds * random.uniform(0.8, 1))
