"""Serializer fields and headers that several contexts use."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request

from shop.errors import Invalid
from shop.values import money
from shop.values.times import validate_year

MAX_KEY_LENGTH = 255

IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    {"type": "string", "maxLength": MAX_KEY_LENGTH},
    OpenApiParameter.HEADER,
    description="Makes the request safe to send again. Reusing a key for another body gives 422.",
)


def idempotency_key(request: Request) -> str | None:
    """The header's value, quoted as the IETF draft has it or bare."""
    key: str = request.META.get("HTTP_IDEMPOTENCY_KEY", "").strip()
    if len(key) > 1 and key[0] == key[-1] == '"':
        key = key[1:-1]
    if len(key) > MAX_KEY_LENGTH or not key.isprintable():
        raise Invalid(
            f"A key has at most {MAX_KEY_LENGTH} printable characters.", field="Idempotency-Key"
        )
    return key or None


@extend_schema_field({"type": "string", "format": "decimal", "example": "19.99"})
class MoneyField(serializers.Field[Any, Any, str, Any]):
    """A decimal string outside, minor units inside. Shown in its owner's `currency`, if any."""

    def get_attribute(self, instance: Any) -> tuple[int, str] | None:
        amount = super().get_attribute(instance)
        return None if amount is None else (amount, getattr(instance, "currency", ""))

    def to_representation(self, value: tuple[int, str]) -> str:
        return str(money.to_major(*value))

    def to_internal_value(self, data: Any) -> int:
        try:
            if not isinstance(data, str | int | float):
                raise ArithmeticError
            return money.to_minor(Decimal(str(data)))
        except ArithmeticError:
            raise serializers.ValidationError('Give a decimal amount, such as "19.99".') from None
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from None


@extend_schema_field({"type": "object", "additionalProperties": {"type": "string"}})
class FrozenOptionsField(serializers.Field[Any, Any, dict[str, str], Any]):
    """A line's options, which are stored as pairs. Lines from before there were any have none."""

    def __init__(self) -> None:
        super().__init__(read_only=True, default=())

    def to_representation(self, value: Any) -> dict[str, str]:
        return dict(value)


class TimeField(serializers.DateTimeField):
    """Always in UTC, whatever zone the shop's pages use."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(default_timezone=UTC, **kwargs)
        self.validators.append(validate_year)


class DayOrTimeField(TimeField):
    """Also takes a date alone, as the moment of that day which `of_day` gives."""

    def __init__(self, of_day: Callable[[date], datetime], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.of_day = of_day

    def to_internal_value(self, value: Any) -> datetime:
        with suppress(TypeError, ValueError):
            return self.of_day(date.fromisoformat(value))
        return super().to_internal_value(value)
