from django.contrib.admin.models import LogEntry
from django.test import Client

from shop.models import ApiKey

KEYS = "/admin/shop/apikey/"


def create(operator, scope="read"):
    reply = operator.post(f"{KEYS}add/", {"name": "reports", "scope": scope})
    return reply, reply.context["secret"]


def call(secret, method="get"):
    send = getattr(Client(headers={"Authorization": f"Api-Key {secret}"}), method)
    return send("/api/stock/LAPTOP/").status_code


def test_the_secret_is_in_one_uncached_page_and_nowhere_else(operator):
    reply, secret = create(operator)
    assert secret in reply.text
    assert "no-store" in reply["Cache-Control"]
    assert set(reply.cookies) <= {"csrftoken"}
    later = (
        operator.get(KEYS).text
        + operator.get(f"{KEYS}{ApiKey.objects.get().pk}/change/", follow=True).text
    )
    stored = [dict(operator.session), *ApiKey.objects.values(), *LogEntry.objects.values()]
    assert "reports" in later
    assert secret not in later + str(stored)
    assert (call(secret), call(secret, "put")) == (200, 403)


def test_a_key_keeps_its_scope_and_stays_revoked(operator):
    _, secret = create(operator)
    listing = operator.get(KEYS).context["cl"]
    page = listing.url_for_result(listing.result_list[0])
    operator.post(page, {"scope": "manage"})
    assert call(secret, "put") == 403
    assert operator.post(page, {"revoked": "on"}).status_code == 302
    assert operator.post(page, {}).status_code == 403
    assert call(secret) == 401
