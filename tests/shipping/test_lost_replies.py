"""A fifth of requests and a fifth of replies are lost. TEST_LABELS sets how many are asked for."""

import os
import random

import pytest

from orders.models import JournalEntry, LabelPurchase
from shipping import contract as shipping
from shipping.models import Label
from shipping.sandbox.models import SandboxLabel

pytestmark = pytest.mark.embedded

COUNT = int(os.environ.get("TEST_LABELS", "30"))
LOST = 0.2


def from_the_sandbox(request, dice):
    request.getfixturevalue("settings").SHOP_SANDBOX_FAILURE_RATE = 2 * LOST
    request.getfixturevalue("monkeypatch").setattr("shop.network.pretend.random", dice)
    return lambda: [each.tracking_number for each in SandboxLabel.objects.exclude(state="quoted")]


def from_easypost(request, dice):
    double = request.getfixturevalue("easypost")
    fates = ["lose request", "lose reply", None]
    double.luck = lambda: dice.choices(fates, [LOST, LOST, 1 - 2 * LOST])[0]
    return lambda: [each["tracking_code"] for each in double.sold]


@pytest.mark.parametrize("lossy", [from_the_sandbox, from_easypost])
def test_exactly_as_many_are_bought_as_were_asked_for(world, request, lossy):
    world.add_product("A", price=100, stock=COUNT)
    orders = [world.place({"A": 1}) for _ in range(COUNT)]
    world.advance(5)
    sold = lossy(request, random.Random(1))

    for order in orders:
        shipping.request_label(order.id, actor="tests")
    for _ in range(60):
        world.advance(15, tick=3)
        if not LabelPurchase.objects.exclude(due_at=None).exists():
            break

    failures = JournalEntry.objects.filter(outcome="failed").count()
    print(f"\n{lossy.__name__}: {COUNT} asked for, {len(sold())} sold, {failures} failed attempts")
    ours = Label.objects.filter(status="ready").values_list("tracking_number", flat=True)
    assert (len(sold()), sorted(sold())) == (COUNT, sorted(ours))
    assert failures > COUNT / 2
    assert world.findings() == []
