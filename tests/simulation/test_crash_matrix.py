"""A process may die before or after any commit or provider call."""

import pytest

from orders.checkout import STEPS
from tests.simulation.controls import no_barrier
from tests.simulation.matrix import SCENARIOS

pytestmark = [pytest.mark.embedded, pytest.mark.usefixtures("empty_databases")]


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_crash_at_any_point_loses_nothing(name):
    scenario = SCENARIOS[name]
    points, _ = scenario.points()
    found = {(index, point): list(scenario.complaints(index)) for index, point in points}

    assert points
    assert {point: complaints for point, complaints in found.items() if complaints} == {}


@pytest.mark.parametrize(
    ("name", "action"), [("going forward", "do"), ("cancelling after confirmation", "undo")]
)
def test_the_matrix_crashes_in_every_step_and_every_undo(name, action):
    """If this fails for a new step, give the matrix's order whatever makes that step apply."""
    points, timeline = SCENARIOS[name].points()

    for step in STEPS:
        if action == "do" or step.undo:
            assert f"{step.name} {action} done" in timeline
            assert any(point.startswith(f"run_step checkout {step.name}:") for _, point in points)


def test_the_matrix_notices_a_missing_barrier():
    scenario = SCENARIOS["going forward"]
    points, _ = scenario.points()
    index = next(i for i, point in points if point.endswith("after a commit on inventory"))

    with no_barrier():
        assert any(complaint.startswith("stock") for complaint in scenario.complaints(index))
