from typing import Any

from django_filters.constants import EMPTY_VALUES
from django_filters.rest_framework import BooleanFilter, DjangoFilterBackend
from django_filters.utils import translate_validation

from shop.api.renderers import in_a_browser
from shop.errors import Invalid


class Filters(DjangoFilterBackend):  # type: ignore[misc]
    """django-filter drops a value that is empty, or is no boolean, and so lists everything."""

    def filter_queryset(self, request: Any, queryset: Any, view: Any) -> Any:
        filterset = self.get_filterset(request, queryset, view)
        if filterset is None:
            return queryset
        if not filterset.is_valid():
            raise translate_validation(filterset.errors)
        for name, value in filterset.form.cleaned_data.items():
            text = request.query_params.get(name)
            left_blank = text == "" and in_a_browser(request)  # its form sends every box
            if text is not None and value in EMPTY_VALUES and not left_blank:
                boolean = isinstance(filterset.filters[name], BooleanFilter)
                hint = "Give true or false" if boolean else "Give a value"
                raise Invalid(f"{hint}, or leave this filter out.", field=name)
        return filterset.qs
