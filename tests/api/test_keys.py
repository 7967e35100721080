from datetime import timedelta

import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from shop.models import ApiKey
from tests.support.world import body


@pytest.mark.parametrize(
    ("scope", "statuses"),
    [("read", [200, 403, 403]), ("order", [200, 201, 403]), ("manage", [200, 201, 200])],
)
def test_a_scope_allows_only_its_own_work(api_client, scope, statuses):
    api = api_client(scope)
    replies = [
        api.get("/api/orders/"),
        api.post("/api/orders/", body()),
        api.put("/api/stock/MOUSE/", {"on_hand": 9}),
    ]

    assert [reply.status_code for reply in replies] == statuses


@pytest.mark.parametrize(
    "change", [{"revoked": True}, {"expiry_date": timezone.now() - timedelta(days=1)}]
)
def test_a_key_stops_working_at_once(api, change):
    assert api.get("/api/orders/").status_code == 200
    ApiKey.objects.update(**change)

    assert api.get("/api/orders/").status_code == 401


def test_a_prefix_is_not_a_key(api):
    guess = APIClient(HTTP_AUTHORIZATION=f"Api-Key {ApiKey.objects.get().prefix}.guess")

    assert guess.get("/api/orders/").status_code == 401
    assert APIClient().get("/api/orders/").status_code == 401
    assert "orders" in APIClient().get("/api/").json()
