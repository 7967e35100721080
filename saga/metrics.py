"""What the engine measures. Until the SDK is started, each instrument does nothing."""

from collections import Counter
from collections.abc import Iterable

from opentelemetry import metrics

SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 1800)

meter = metrics.get_meter("shop")

step_duration = meter.create_histogram(
    "shop.step.duration",
    "s",
    "One step for one cohort.",
    explicit_bucket_boundaries_advisory=SECONDS,
)
retries = meter.create_counter("shop.step.retries", "{attempt}", "Attempts that failed.")
cohort_size = meter.create_histogram("shop.cohort.size", "{saga}", "Sagas claimed together.")
entered = meter.create_counter("shop.saga.phases", "{saga}", "Sagas, by the phase they entered.")


def count_phases(flow: str, phases: Iterable[str]) -> None:
    for phase, count in Counter(phases).items():
        entered.add(count, {"flow": flow, "phase": phase})
