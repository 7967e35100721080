"""A process may die before or after any commit or provider call."""

import os
import subprocess
import sys

import pytest

from saga.flows import registered
from tests.simulation.controls import no_barrier
from tests.simulation.matrix import SCENARIOS
from tests.support.live import ROOT

pytestmark = [pytest.mark.embedded, pytest.mark.slow, pytest.mark.usefixtures("empty_databases")]


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_crash_at_any_point_loses_nothing(name):
    scenario = SCENARIOS[name]
    points, _ = scenario.points()
    found = {(index, point): list(scenario.complaints(index)) for index, point in points}

    assert points
    assert {point: complaints for point, complaints in found.items() if complaints} == {}


@pytest.mark.parametrize("flow", registered())
def test_the_matrix_crashes_in_every_step_and_every_undo(flow):
    """If this fails for a new step, give the matrix's saga whatever makes that step apply."""
    crashed = set()
    for points, timeline in (each.points() for each in SCENARIOS.values() if each.flow == flow):
        struck = False
        for entry in timeline:
            step = entry.partition(" ")[0]
            # A step with no work is recorded by the task of the one before it.
            struck = struck and not registered()[flow].does_work(step)
            struck |= any(point.startswith(f"run_step {flow} {step}:") for _, point in points)
            if struck:
                crashed.add(entry)

    for step in registered()[flow].steps:
        assert f"{step.name} do done" in crashed
        assert f"{step.name} undo done" in crashed or not step.undo


def test_a_plugins_flows_join_the_matrix_by_themselves():
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-v",
            "-pno:cacheprovider",
            "-ktrip or publishing",
            __file__,
        ],
        env=os.environ | {"TEST_PLUGINS": "tests.plugins.errands"},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout
    for scenario in ("trip", "trip, then cancelled", "publishing"):
        assert f"loses_nothing[{scenario}] PASSED" in done.stdout


@pytest.mark.parametrize("name", sorted({"going forward", "trip"}.intersection(SCENARIOS)))
def test_the_matrix_notices_a_missing_barrier(name):
    points, _ = SCENARIOS[name].points()
    after_work = [i for i, point in points if point.endswith(("on inventory", "on default"))]

    with no_barrier():
        assert any(list(SCENARIOS[name].complaints(index)) for index in after_work)
