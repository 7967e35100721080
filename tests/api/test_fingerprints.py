"""A stored idempotency key finds its order, whatever a later release adds to a purchase."""

from dataclasses import dataclass, field, fields

import pytest

from orders.api.input import read_purchase
from orders.models import Order
from orders.placing import Purchase
from tests.support.world import body

pytestmark = pytest.mark.embedded

STORED_BY_0_1_0 = "c6c985aba5cbc6762d8204df2b4b4abe089a73c835bbc396620fab8903e9a228"
ORDER = body({"LAPTOP": 1}, customer="C001", email="buyer@example.com", payment_method="pm_ok")


@dataclass(frozen=True, slots=True, kw_only=True)
class LaterPurchase(Purchase):
    gift_note: str = ""
    labels: dict[str, str] = field(default_factory=dict)


def test_a_key_used_under_the_first_release_still_finds_its_order(api):
    first = api.post("/api/orders/", ORDER, HTTP_IDEMPOTENCY_KEY="k")
    Order.objects.update(fingerprint=STORED_BY_0_1_0)

    again = api.post("/api/orders/", ORDER, HTTP_IDEMPOTENCY_KEY="k")

    assert (again.status_code, again.data["id"]) == (200, first.data["id"])


def test_a_new_field_counts_only_when_it_is_given():
    purchase = read_purchase(ORDER)
    asked = {each.name: getattr(purchase, each.name) for each in fields(purchase)}

    assert LaterPurchase(**asked).fingerprint == STORED_BY_0_1_0
    assert LaterPurchase(**asked, gift_note="Hi").fingerprint != STORED_BY_0_1_0
    assert LaterPurchase(**asked, labels={"a": "b"}).fingerprint != STORED_BY_0_1_0
