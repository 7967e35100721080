"""An entry in a ledger that is made once for each of its actor's keys."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import IntegrityError, router, transaction
from django.db.models import Model

from shop.errors import KeyReused


@contextmanager
def keyed(ledger: type[Model]) -> Iterator[None]:
    """The entry's transaction. The ledger has a unique constraint on `actor` and `key`."""
    try:
        with transaction.atomic(using=router.db_for_write(ledger)):
            yield
    except IntegrityError:  # the same key, at the same instant, under another row's lock
        raise KeyReused from None


def entered(ledger: type[Model], *, actor: str, key: str, **entry: Any) -> bool:
    """Whether this very entry has been made. Ask while holding the row that it changes."""
    if not key:
        return False
    earlier = ledger._default_manager.filter(actor=actor, key=key).values(*entry).first()
    if earlier not in (None, entry):
        raise KeyReused
    return earlier is not None
