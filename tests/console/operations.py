"""Every operation that the admin has, for the tests that must leave none out."""

from inspect import signature

import pytest
from django.contrib import admin

from shop.admin.base import ShopAdmin
from shop.admin.operations import On
from tests.console import scenarios


def operations():
    """Each by its button, and those of a selection from the list too."""
    for page in admin.site._registry.values():
        if not isinstance(page, ShopAdmin):
            continue
        for op in page.operations(*On):
            name = f"{page.opts.app_label}_{page.opts.model_name}_{op.name}"
            yield pytest.param(page, op, name, False, id=name)
            if op.on is On.SELECTION:
                yield pytest.param(page, op, name, True, id=f"{name} from the list")


def scenario(request, name):
    if not (set_up := getattr(scenarios, name, None)):
        pytest.fail(f"Add a function {name} to tests/console/scenarios.py.")
    return set_up(*map(request.getfixturevalue, signature(set_up).parameters))


def count_runs(op, monkeypatch):
    """A list that grows each time the operation's method is called."""
    method, runs = op.method, []

    def counted(*args, **kwargs):
        runs.append(kwargs)
        return method(*args, **kwargs)

    counted.__name__ = op.name
    monkeypatch.setitem(vars(op), "method", counted)
    return runs
