"""Every URL that the resolver knows refuses callers who do not belong, unless it is listed here."""

import re
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.test import Client
from django.urls import get_resolver, resolve

from orders.models import Order
from shop.models import ApiKey
from tests.admin.staff import login
from tests.support.shoppers import Shopper

pytestmark = pytest.mark.embedded

PUBLIC = re.compile(
    r"GET /api/(|schema/|docs/|products/|products/<str:sku>/|product-groups/(<str:handle>/)?)"
    r"|\w+ /(products/<str:sku>/|groups/<str:handle>/|categories/<path:category>/)"
    r"|GET /api/pages/(<str:slug>/)?|\w+ /(pages/<slug:slug>/|terms/<int:number>/)"
    r"|\w+ /brand/(<slug:accent>\.css|<slug:digest>\.png)"
    r"|\w+ /media/products/(<str:name>|<str:size>/<str:name>\.webp)"
    r"|\w+ /(|cart/.*|checkout/|orders/|admin/login/)"
)
# The address or a signature is the credential, so a stranger gets 404.
SECRET = re.compile(
    r"\w+ /(orders/<uuid:id>/<slug:secret>/.*|sandbox/.*|payments/stripe/webhook/)"
    r"|\w+ /invoices/<slug:number>/<slug:secret>/"
    r"|\w+ /shipping/(sandbox/.*|easypost/webhook/)"
)
ANY_STAFF = re.compile(r"\w+ /admin/(|logout/|password_change/.*|jsi18n/)")
READ = r"GET /api/(?!webhooks/).*"
SCOPES = {"read": READ, "order": rf"{READ}|POST /api/(quotes/|orders/|orders/<uuid:id>/cancel/)"}
PARAMETER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")


def routes(patterns, prefix="/"):
    for pattern in patterns:
        route = prefix + str(pattern.pattern).strip("^$")
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, route)
        elif pattern.name or not re.search(r"(\.\+/|\.\*\)|<path:object_id>/)$", route):
            yield route, pattern.callback  # the rest are catch-alls, which only 404 or redirect


def address(route, shop):
    """With a real row's key wherever there is one, so that a 404 hides nothing."""
    values = {"id": shop.ready.id, "order_id": shop.ready.id, "upload_id": shop.upload}
    values |= {"sku": "CABLE", "code": "TEN", "format": "csv", "app_label": "orders"}
    values |= {"reference": uuid4(), "place": "US-TX"}
    for model in admin.site._registry:
        if route.startswith(f"/admin/{model._meta.app_label}/{model._meta.model_name}/"):
            key = model._default_manager.values_list("pk", flat=True).first()
            values["id"] = values["object_id"] = key or 1
    return PARAMETER.sub(lambda found: str(values.get(found[1] or found[2], 1)), route)


@pytest.fixture
def guarded(shop, settings):
    """(name, method, address) of each request that is not public."""
    found = []
    for route, view in routes(get_resolver().url_patterns):
        url, methods = address(route, shop), ["GET", "POST"]
        assert resolve(url).func == view, route
        if hasattr(view, "cls"):
            methods = [
                m for m in (*methods, "PUT", "PATCH", "DELETE") if hasattr(view.cls, m.lower())
            ]
        found += [(f"{method} {route}", method, url) for method in methods]
    assert len(found) > 200
    return [request for request in found if not PUBLIC.fullmatch(request[0])]


def admitted(client, requests):
    """The names of the requests that were not refused."""
    names = []
    for name, method, url in requests:
        reply = client.generic(method, url)
        if method == "GET" and SECRET.fullmatch(name) and reply.status_code == 302:
            reply = client.get(reply["Location"])  # a form's address leads to the form's page
        refusals = (404, 405) if SECRET.fullmatch(name) else (401, 403, 405)
        if "<app_label>" in name:  # an app's index does not exist for those who may see none of it
            refusals = (404,)
        # The admin sends strangers to its login, and to its home page if there is no such row.
        target = urlsplit(reply.get("Location", "")).path
        sent_away = target == "/admin/login/" or (
            target == "/admin/" and name.endswith(("/history/", "/logout/"))
        )
        if reply.status_code not in refusals and not sent_away:
            names.append(name)
    return names


def test_anonymous_callers_are_refused(guarded):
    assert admitted(Client(), guarded) == []


def test_users_who_are_not_staff_are_refused_whatever_their_permissions(guarded):
    client = login(superuser=True)
    User.objects.update(is_staff=False)
    assert admitted(client, guarded) == []


def test_staff_without_permissions_are_refused(guarded):
    requests = [request for request in guarded if not ANY_STAFF.fullmatch(request[0])]
    assert admitted(login(), requests) == []


@pytest.mark.parametrize("scope", SCOPES)
def test_a_key_opens_exactly_its_scope(guarded, api_client, scope):
    expected = [name for name, _, _ in guarded if re.fullmatch(SCOPES[scope], name)]
    assert admitted(api_client(scope), guarded) == expected


def test_a_revoked_key_opens_nothing(guarded, api):
    ApiKey.objects.update(revoked=True)
    assert admitted(api, [request for request in guarded if "/api/" in request[0]]) == []


def test_another_visitor_can_neither_see_nor_cancel_an_order(world, monkeypatch):
    monkeypatch.setattr("orders.waiting.LONGEST_WAIT_SECONDS", 0)
    buyer, other = Shopper(), Shopper()
    for shopper in (buyer, other):
        shopper.add("CABLE")
        shopper.check_out()
    world.run()
    theirs, own = Order.objects.order_by("number")
    assert str(theirs.id) in buyer.open("/orders/").html
    assert str(theirs.id) not in other.open("/orders/").html

    page = other.open(f"/orders/{own.id}/{own.secret}/")
    borrowed = f"/orders/{theirs.id}/{own.secret}/"
    assert [other.open(borrowed + rest).status for rest in ("", "latest/", "pay/")] == [404] * 3
    assert other.send(f"{borrowed}cancel/", page).status == 404
    assert not world.fresh(theirs).cancel_requested
