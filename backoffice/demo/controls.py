"""The dashboard's demo panel: break a service, place an order, and watch."""

from typing import Any, get_args
from uuid import uuid4

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import BadRequest, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from backoffice.demo import samples
from backoffice.outages import read
from shop import switches
from shop.admin import sending
from shop.errors import Rejected

PERMISSION = "orders.retry_order"
SERVICES: tuple[switches.Service, ...] = get_args(switches.Service)


def panel(request: HttpRequest) -> dict[str, Any] | None:
    if not (settings.SHOP_DEMO and request.user.has_perm(PERMISSION)):
        return None
    return {
        "down": {service: switches.is_down(service) for service in SERVICES},
        "key": uuid4(),
        "samples_loaded": read(samples.loaded).value,
    }


@require_POST
def press(request: HttpRequest) -> HttpResponse:
    if not settings.SHOP_DEMO:
        raise Http404
    if not request.user.has_perm(PERMISSION):
        raise PermissionDenied
    return sending.once(request, lambda: _obey(request), subject="demo")


def _obey(request: HttpRequest) -> HttpResponse:
    try:
        match request.POST.get("button", "").split():
            case ["order"]:
                return redirect("admin:orders_order_change", samples.place_one().pk)
            case ["samples"]:
                samples.load()
                messages.success(request, "The sample orders are going through checkout.")
            case ["down" | "up" as position, service] if service in SERVICES:
                switches.set_down(service, position == "down")
            case _:
                raise BadRequest("There is no such button.")
    except Rejected as refusal:
        messages.error(request, str(refusal))
    return redirect("admin:index")
