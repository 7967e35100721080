"""Times that people type."""

from datetime import datetime

from django.core.exceptions import ValidationError

FIRST_YEAR, LAST_YEAR = 1900, 9000


def validate_year(moment: datetime) -> None:
    """A time at either end of the calendar can be stored in one zone and not be read in another."""
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        raise ValidationError(f"The year must be from {FIRST_YEAR} to {LAST_YEAR}.")
