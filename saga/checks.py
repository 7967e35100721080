"""What a flow must be. These run at start-up, so that a mistake never meets a saga."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from saga.outcomes import MAX_NAME_LENGTH
from saga.steps import Step

NAME = re.compile(rf"[a-z][a-z0-9_]{{0,{MAX_NAME_LENGTH - 1}}}")


def require_distinct(name: str, model: Any, others: Mapping[str, Any]) -> None:
    from saga.models import Saga

    _require_name("flow", name)
    _require(name not in others, f"There is a flow called {name} already.")
    _require(
        isinstance(model, type) and issubclass(model, Saga) and not model._meta.abstract,
        f"The model of the flow {name} must be a subclass of saga.models.Saga.",
    )
    _require(model not in others.values(), f"The flow {name} needs a model of its own.")
    model.journal_model(), model.attention_model()


def require_runnable(flow: str, steps: Sequence[Step[Any]]) -> None:
    _require(bool(steps), f"The flow {flow} has no steps.")
    names, final = set(), ""
    for step in steps:
        _require_name("step", step.name)
        _require(step.name not in names, f"The flow {flow} has two steps called {step.name}.")
        names.add(step.name)
        functions = (
            step.command,
            step.undo_command,
            step.applies,
            *filter(None, (step.do, step.undo)),
        )
        _require(
            all(map(callable, functions)),
            f"The do, undo, command and applies of the step {step.name} must be functions.",
        )
        final = final or (step.name if step.point_of_no_return else "")
        _require(
            not (final and step.undo),
            f"The undo of {step.name} could never run: {final} is a point of no return.",
        )
    guards = [step for step in steps if step.guards_cancellation]
    _require(
        len(guards) <= 1 and all(step.undo for step in guards),
        f"Only one step of {flow} can guard cancellation, and it needs an undo.",
    )


def place_of(step: Step[Any], *, among: Sequence[Step[Any]]) -> int:
    """The index at which a plugin's step goes. Those that name one place keep their order."""
    names = [each.name for each in among]
    _require(
        bool(step.before) != bool(step.after),
        f"The step {step.name} needs either before= or after=.",
    )
    _require(
        (step.before or step.after) in names,
        f"The step {step.name} cannot go beside {step.before or step.after!r}. "
        f"The steps are {', '.join(names)}.",
    )
    _require(step.after != names[-1], f"The step {step.name} cannot follow {names[-1]}, the last.")
    if step.before:
        return names.index(step.before)
    place = names.index(step.after) + 1
    while among[place].after == step.after:
        place += 1
    return place


def _require_name(kind: str, name: object) -> None:
    _require(
        isinstance(name, str) and bool(NAME.fullmatch(name)),
        f"{name!r} cannot name a {kind}: use up to {MAX_NAME_LENGTH} small letters, digits and _.",
    )


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise ImproperlyConfigured(fault)
