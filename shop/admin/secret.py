"""The page that shows a new secret. A message would not do: messages travel in a cookie."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from shop.admin.base import ShopAdmin
from shop.admin.sending import ShownOnce


def show_once(
    page: ShopAdmin[Any], request: HttpRequest, *, title: str, secret: str, usage: str
) -> HttpResponse:
    context = {"title": title, "opts": page.opts, "secret": secret, "usage": usage}
    context |= page.admin_site.each_context(request)
    response = ShownOnce(request, "admin/shop/secret.html", context)
    missed = f"{title} was shown once. If you missed it, withdraw this one and add another."
    response.receipt = (missed, page.url("changelist"))
    return response
