"""An order records the version of the terms that its buyer was shown."""

from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from orders.models import Page
from shop.db.compiled import compiled_once
from shop.errors import Conflict


class TermsChanged(Conflict):
    code = "terms_changed"

    def __init__(self) -> None:
        message = _("Our terms have changed. Read them, then continue.")
        super().__init__(message, field="terms_version")


def require_in_force(version: int | None) -> None:
    """A caller that names no version has terms of its own, or none."""
    if version is not None:
        require_shown(version)


def require_shown(version: int | None) -> None:
    """None says that the buyer was shown no terms."""
    if version != next((number for (number,) in _in_force()), None):
        raise TermsChanged


@compiled_once
def _in_force() -> QuerySet[Any, Any]:
    return Page.objects.filter(kind=Page.Kind.TERMS, published=True).values_list("version")
