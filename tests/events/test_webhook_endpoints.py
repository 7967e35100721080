"""Adding, seeing and removing endpoints through the API."""

import pytest

from shop.models import WebhookEndpoint
from shop.models.webhooks import MAX_ENDPOINTS


def test_the_secret_is_shown_once(api, receiver):
    made = api.post("/api/webhooks/", {"url": receiver.url, "secret": "mine"})
    shown = {name: value for name, value in made.data.items() if name != "secret"}

    assert (made.status_code, made.data["secret"][:6], shown["types"]) == (201, "whsec_", [])
    assert api.get("/api/webhooks/").data["results"] == [shown]
    assert api.get(f"/api/webhooks/{shown['id']}/").data == shown
    assert api.delete(f"/api/webhooks/{shown['id']}/").status_code == 204
    assert api.get(f"/api/webhooks/{shown['id']}/").status_code == 404


@pytest.mark.parametrize("scope", ["read", "order"])
def test_only_a_manage_key_sees_or_changes_endpoints(api_client, receiver, scope):
    api, one = api_client(scope), WebhookEndpoint.objects.create(url=receiver.url)
    replies = [
        api.get("/api/webhooks/"),
        api.get("/api/webhooks/", HTTP_ACCEPT="text/html"),
        api.post("/api/webhooks/", {"url": receiver.url}),
        api.get(f"/api/webhooks/{one.id}/"),
        api.delete(f"/api/webhooks/{one.id}/"),
    ]

    assert [reply.status_code for reply in replies] == [403] * 5
    assert not any(receiver.url in reply.text for reply in replies)


def test_bad_input_is_refused_by_field(api, receiver):
    urls = [
        "",
        "/hook",
        "http://",
        "http://[",
        "http://127.0.0.1:99999/",
        receiver.url.replace("http", "ftp"),
        receiver.url.replace("//", "//ann:secret@"),
        f"{receiver.url}\r\nHost: x",
        f"{receiver.url}\x00",
        receiver.url + "x" * 2000,
    ]
    bodies = [({"url": url}, "url") for url in urls]
    bodies += [({"url": receiver.url, "types": ["order.eaten"]}, "types.0")]
    bodies += [({"url": receiver.url, "types": "order.confirmed"}, "types")]
    for body, field in bodies:
        reply = api.post("/api/webhooks/", body)
        assert (reply.status_code, reply.data["errors"][0]["field"]) == (400, field), body
    assert not WebhookEndpoint.objects.exists()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_private_address_is_refused_by_default(api, settings, receiver, host):
    settings.SHOP_WEBHOOKS_ALLOW_PRIVATE = False
    reply = api.post("/api/webhooks/", {"url": f"http://{host}:{receiver.server_port}/"})

    assert (reply.status_code, receiver.connections) == (400, 0)
    assert "SHOP_WEBHOOKS_ALLOW_PRIVATE" in reply.data["detail"]


def test_the_number_of_endpoints_is_limited(api, receiver):
    *made, extra = [
        api.post("/api/webhooks/", {"url": receiver.url}) for _ in range(MAX_ENDPOINTS + 1)
    ]

    assert ({reply.status_code for reply in made}, extra.status_code) == ({201}, 400)
    assert str(MAX_ENDPOINTS) in extra.data["detail"]
