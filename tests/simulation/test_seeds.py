"""A few seeds of the simulation. `make simulate` runs a thousand."""

import pytest

from tests.simulation.run import simulate
from tests.simulation.weather import FAULTS, Rates

pytestmark = [pytest.mark.embedded, pytest.mark.usefixtures("empty_databases")]


@pytest.mark.parametrize("seed", range(6))
def test_a_storm_loses_nothing(seed):
    result = simulate(seed, orders=50)

    assert result.complaints == [], f"python -m tests.simulation --seed {seed} --orders 50"


def test_every_kind_of_fault_can_strike():
    unseen = set(FAULTS)
    for seed in range(40):
        rates = Rates.only(
            **{kind: 2 * getattr(Rates, kind) / len(unseen) ** 0.5 for kind in unseen}
        )
        result = simulate(seed, orders=30, rates=rates)
        assert result.complaints == []
        if not (unseen := unseen.difference(result.faults)):
            break

    assert not unseen


def test_a_seed_replays_the_same_history_and_another_does_not():
    first, other, again = (simulate(seed, orders=20, rates=Rates()) for seed in (1, 2, 1))

    assert again.history == first.history
    assert again.digest == first.digest != other.digest
