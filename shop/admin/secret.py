"""The page that shows a new secret. A message would not do: messages travel in a cookie."""

from typing import Any

from django.contrib.admin import ModelAdmin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse


def show_once(
    page: "ModelAdmin[Any]", request: HttpRequest, *, title: str, secret: str, usage: str
) -> HttpResponse:
    context = {"title": title, "opts": page.opts, "secret": secret, "usage": usage}
    context |= page.admin_site.each_context(request)
    return TemplateResponse(request, "admin/shop/secret.html", context)
