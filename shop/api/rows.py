"""Many resources in one PUT: a list of bodies, each with its `sku`. Errors name the index."""

from collections.abc import Iterable, Mapping
from typing import Any

from rest_framework import generics, serializers

from shop.api.pagination import Pages
from shop.api.parsers import JSONParser
from shop.errors import Conflict, Invalid
from shop.values.skus import MAX_SKU_LENGTH, validate_sku

MAX_ROWS = 1000


def sku_field() -> serializers.CharField:
    return serializers.CharField(max_length=MAX_SKU_LENGTH, validators=[validate_sku])


class Rows(serializers.ListSerializer[Any]):
    """Validates to each row's other fields by SKU, in the order given."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["max_length"] = MAX_ROWS
        super().__init__(*args, **kwargs)

    def run_child_validation(self, data: Any) -> Any:
        try:
            return super().run_child_validation(data)
        except Invalid as error:
            raise serializers.ValidationError(error.by_field()) from None

    def validate(self, attrs: Any) -> dict[str, dict[str, Any]]:
        by_sku: dict[str, dict[str, Any]] = {}
        for index, row in enumerate(attrs):
            if (sku := row.pop("sku")) in by_sku:
                again = f"Row {list(by_sku).index(sku)} has this SKU too."
                raise serializers.ValidationError({f"{index}.sku": again})
            by_sku[sku] = row
        return by_sku


def by_index(skus: Iterable[str], field: str, faults: Mapping[str, str]) -> dict[str, str]:
    """Faults that a context lists by SKU, under their paths in the body."""
    return {f"{index}.{field}": faults[sku] for index, sku in enumerate(skus) if sku in faults}


class RowConflicts(Conflict):
    def __init__(self, faults: dict[str, str]) -> None:
        super().__init__(next(iter(faults.values())))
        self.faults = faults

    def by_field(self) -> dict[str, str]:
        return self.faults


class SyncedList(generics.ListAPIView[Any]):
    parser_classes = [JSONParser]

    @property
    def pagination_class(self) -> type[Pages] | None:  # type: ignore[override]
        """A PUT answers with all its rows."""
        return None if self.request.method == "PUT" else Pages
