"""An order records the version of the terms that its buyer was shown."""

from django.utils.translation import gettext as _

from orders.models import Page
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
    in_force = Page.objects.filter(kind=Page.Kind.TERMS, published=True)
    if version != in_force.values_list("version", flat=True).first():
        raise TermsChanged
