"""A flow is a kind of saga: a name, a model and steps. Any number of them run side by side."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.utils.functional import cached_property
from django.utils.module_loading import import_string

from saga import checks
from saga.steps import Step
from shop import plugins
from shop.db.router import alias_of

if TYPE_CHECKING:
    from saga.models import Milestone, Saga


class Flow[S: Saga]:
    """`announce` is called in the transaction that reaches the milestones.

    `extended_by` names the list in a `plugin.py` whose steps join these.
    """

    def __init__(
        self,
        name: str,
        model: type[S],
        steps: Sequence[Step[S]],
        *,
        announce: Callable[[Sequence[tuple[S, Milestone]]], None] = lambda reached: None,
        extended_by: str = "",
    ) -> None:
        self.name, self.model, self.announce = name, model, announce
        self.own_steps, self.extended_by = steps, extended_by

    def __repr__(self) -> str:
        return f"<Flow {self.name}>"

    @cached_property
    def steps(self) -> Sequence[Step[S]]:
        """Worked out on first use, because a plugin may import the module that holds this flow."""
        steps = list(self.own_steps)
        checks.require_runnable(self.name, steps)
        for plugin, step in plugins.listed(self.extended_by, Step) if self.extended_by else ():
            with plugins.blaming(plugin):
                steps.insert(checks.place_of(step, among=steps), step)
                checks.require_runnable(self.name, steps)
        return steps

    @cached_property
    def by_name(self) -> dict[str, Step[S]]:
        return {step.name: step for step in self.steps}

    @property
    def alias(self) -> str:
        return alias_of(self.model._meta.app_label)

    def start(self, saga: S, now: datetime) -> None:
        """Ready a new saga to be stored."""
        steps = [step for step in self.steps if step.applies(saga)]
        if not steps:
            raise ValueError(f"No step of {self.name} applies to this {self.noun}.")
        saga.steps = [step.name for step in steps]
        saga.without_undo = [step.name for step in steps if step.undo is None]
        saga.step, saga.due_at = saga.steps[0], now

    @property
    def noun(self) -> str:
        return str(self.model._meta.verbose_name)

    def does_work(self, name: str) -> bool:
        """A step that this release does not know may."""
        return name not in self.by_name or self.by_name[name].do is not None

    def has_undo(self, saga: S, name: str) -> bool:
        """The undo of a step that this release does not know stays owed, for one that does."""
        if step := self.by_name.get(name):
            return step.undo is not None
        return name not in saga.without_undo

    def patience_seconds(self, saga: S) -> float:
        """How long its current step may keep failing before it gives up."""
        return float(settings.SHOP_STEP_DEADLINE_SECONDS)

    def can_compensate(self, saga: S) -> bool:
        """Whether it has yet to reach a point of no return."""
        known = (self.by_name[name] for name in saga.steps_so_far if name in self.by_name)
        return not any(step.point_of_no_return for step in known)


@cache
def registered() -> dict[str, Flow[Any]]:
    """Shop's own flows, and then its plugins', by name."""
    own = [("", import_string(path)) for path in settings.SHOP_FLOWS]
    flows: dict[str, Flow[Any]] = {}
    for plugin, flow in [*own, *plugins.listed("FLOWS", Flow)]:
        with plugins.blaming(plugin):
            checks.require_distinct(flow.name, flow.model, {n: f.model for n, f in flows.items()})
            checks.require_runnable(flow.name, flow.own_steps)
        checks.require_runnable(flow.name, flow.steps)
        flows[flow.name] = flow
    return flows
