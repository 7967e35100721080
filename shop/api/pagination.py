import re
from typing import Any

from django.core.exceptions import ValidationError
from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination

from shop.errors import Invalid


class Pages(CursorPagination):
    """Ordered by the view's `ordering`, which must be unique. It may be a field or several."""

    page_size = 50
    page_size_query_param = "limit"
    max_page_size = 250

    def get_ordering(self, request: Any, queryset: Any, view: Any) -> tuple[str, ...]:
        return (view.ordering,) if isinstance(view.ordering, str) else tuple(view.ordering)

    def get_page_size(self, request: Any) -> int | None:
        """DRF would take its default for a size that it cannot read."""
        if not re.fullmatch("0*[1-9][0-9]{0,17}", request.query_params.get("limit", "1")):
            raise Invalid(f"Give a whole number from 1 to {self.max_page_size}.", field="limit")
        return super().get_page_size(request)

    def paginate_queryset(self, queryset: Any, request: Any, view: Any = None) -> Any:
        cursor = self.decode_cursor(request)
        try:
            if cursor and "\x00" in str(cursor.position):
                raise ValueError(cursor.position)
            return super().paginate_queryset(queryset, request, view)
        except ValueError, OverflowError, ValidationError:  # a position that no field can hold
            raise NotFound(self.invalid_cursor_message) from None
