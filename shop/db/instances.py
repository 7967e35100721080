"""Model instances for `bulk`, built as unpickling builds them.

That is several times quicker than `Model.__init__`, which is not called, and sends no signal.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from django.db import models
from django.db.models.base import ModelState

from shop.db.bulk_fields import require_readable
from shop.db.router import alias_of


@cache
def names(model: type[models.Model]) -> tuple[str, ...]:
    require_readable(model)
    return tuple(field.attname for field in model._meta.concrete_fields)


def stored[M: models.Model](
    model: type[M], found: Iterable[Sequence[Any]], *annotations: str
) -> list[M]:
    """From the values of whole rows, in the order of `names`, and then of any annotations."""
    columns, alias, rows = (*names(model), *annotations), alias_of(model._meta.app_label), []
    for values in found:
        state = ModelState()
        state.adding, state.db = False, alias
        rows.append(row := model.__new__(model))
        row.__dict__ = dict(zip(columns, values, strict=True), _state=state)
    return rows


def new[M: models.Model](model: type[M], /, **values: Any) -> M:
    """As `model(**values)`, for a row that every order makes. It takes only columns' names."""
    constants, makers = _defaults(model)
    row = model.__new__(model)
    row.__dict__ = state = {**constants, **values, "_state": ModelState()}
    if len(state) > len(constants) + 1:
        raise TypeError(f"{model.__name__} has no column {min(values.keys() - constants.keys())}.")
    for name, make in makers:
        if name not in values:
            state[name] = make()
    return row


@cache
def _defaults(
    model: type[models.Model],
) -> tuple[dict[str, Any], list[tuple[str, Callable[[], Any]]]]:
    fields = model._meta.concrete_fields
    makers = {f.attname: f.default for f in fields if f.has_default() and callable(f.default)}
    constants = {f.attname: None if f.attname in makers else f.get_default() for f in fields}
    return constants, list(makers.items())
