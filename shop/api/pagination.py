from typing import Any

from django.core.exceptions import ValidationError
from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination


class Pages(CursorPagination):
    """Ordered by the view's `ordering`, which must be unique."""

    page_size = 50
    page_size_query_param = "limit"
    max_page_size = 250

    def get_ordering(self, request: Any, queryset: Any, view: Any) -> tuple[str, ...]:
        return (view.ordering,)

    def paginate_queryset(self, queryset: Any, request: Any, view: Any = None) -> Any:
        cursor = self.decode_cursor(request)
        try:
            if cursor and "\x00" in str(cursor.position):
                raise ValueError(cursor.position)
            return super().paginate_queryset(queryset, request, view)
        except (ValueError, ValidationError):  # a position that the ordering's field cannot hold
            raise NotFound(self.invalid_cursor_message) from None
