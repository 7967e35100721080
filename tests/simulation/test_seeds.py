"""A few seeds of the simulation. `make simulate` runs a thousand."""

import subprocess
import sys
from pathlib import Path

import pytest

from orders.models import Order
from tests.simulation.faults import FAULTS, Rates
from tests.simulation.run import simulate

ROOT = Path(__file__).parents[2]

pytestmark = [pytest.mark.embedded, pytest.mark.usefixtures("empty_databases")]


@pytest.mark.parametrize("seed", range(5))
def test_a_storm_loses_nothing(seed):
    result = simulate(seed, orders=50)

    assert result.complaints == [], f"python -m tests.simulation --seed {seed} --orders 50"


def test_buyers_are_erased_during_a_storm():
    for seed in range(10):
        assert simulate(seed, orders=30).complaints == []
        if Order.objects.exclude(erased_at=None).exists():
            return
    pytest.fail("No erasure was ever allowed.")


def test_every_kind_of_fault_can_strike():
    unseen = set(FAULTS)
    for seed in range(40):
        rates = Rates.only(
            **{kind: 2 * getattr(Rates, kind) / len(unseen) ** 0.5 for kind in unseen}
            | {"straggler": 0.3}  # only a straggler can find no thread free
        )
        result = simulate(seed, orders=30, rates=rates)
        assert result.complaints == []
        if not (unseen := unseen.difference(result.fault_counts)):
            break

    assert not unseen


def test_a_seed_replays_the_same_history_here_and_in_a_new_process():
    first, other, again = (simulate(seed, orders=20) for seed in (7, 8, 7))
    command = [sys.executable, "-m", "tests.simulation", "--seed", "7", "--orders", "20"]
    replay = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)

    assert first.fault_counts
    assert again.history == first.history
    assert again.digest == first.digest != other.digest
    assert replay.stdout.endswith(f"No complaints.\nDigest: {first.digest}\n")
