"""Pages of our own, inside the admin's frame."""

from collections.abc import Mapping
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.template.response import TemplateResponse


def render(
    request: HttpRequest, template: str, page: Mapping[str, Any], *, status: int = 200
) -> TemplateResponse:
    context = {**admin.site.each_context(request), **page}
    return TemplateResponse(request, template, context, status=status)
