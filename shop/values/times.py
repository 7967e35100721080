"""Times that people type."""

from datetime import date, datetime, time

from django.core.exceptions import ValidationError
from django.utils import timezone

FIRST_YEAR, LAST_YEAR = 1900, 9000


def validate_year(moment: datetime) -> None:
    """A time at either end of the calendar can be stored in one zone and not be read in another."""
    if not FIRST_YEAR <= moment.year <= LAST_YEAR:
        raise ValidationError(f"The year must be from {FIRST_YEAR} to {LAST_YEAR}.")


def start_of(day: date) -> datetime:
    return datetime.combine(day, time.min, timezone.get_default_timezone())


def end_of(day: date) -> datetime:
    """Its last instant in the shop's zone, or the later of two where the clocks go back."""
    return datetime.combine(day, time.max.replace(fold=1), timezone.get_default_timezone())
