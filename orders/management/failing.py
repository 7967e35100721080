from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import CommandError

from shop.db.connections import OUTAGES
from shop.errors import Rejected, describe


@contextmanager
def in_words() -> Iterator[None]:
    """A refusal or an outage ends the command with one line, and status 1."""
    try:
        yield
    except Rejected as error:
        raise CommandError(str(error)) from None
    except OUTAGES as error:
        raise CommandError(f"A database could not be read. {describe(error)}") from None
