"""`make chaos` in small, with each kind of fault once; and proof that its verdict can go wrong."""

import copy

import pytest

from tests.chaos import verdict
from tests.chaos.faults import KINDS
from tests.chaos.run import run
from tests.chaos.survivors import ORDERS_BESIDE_A_LOCK
from tests.support.servers import require

pytestmark = pytest.mark.services

# This seed draws a held lock, a silent connection, a crash of PostgreSQL and a killed worker.
POOLED = {"orders": 120, "faults": 6, "seed": 697}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return run(
        tmp_path_factory.mktemp("chaos"), orders=240, faults=len(KINDS), seed=1, hurried=True
    )


def test_no_fault_loses_an_order_money_stock_or_an_event(report):
    assert report.violations == []
    assert {status for _, status, _ in report.evidence.orders.values()} == {
        "confirmed",
        "cancelled",
    }
    assert all(report.figures[each] for each in ("Returns", "Labels", "Buyers erased"))
    assert report.figures["Leases lost"] > 0
    assert report.figures["  service_unavailable"] == ORDERS_BESIDE_A_LOCK // 4


def test_nor_does_any_through_pgbouncer(tmp_path):
    require("pgbouncer")
    report = run(tmp_path, **POOLED, hurried=True, pooled=True)

    assert report.violations == []


def forget_event(evidence, id):
    """From the outbox too, as if it had never been published."""
    event_id = next(k for k, v in evidence.received.items() if v == (id, "order.confirmed"))
    del evidence.received[event_id]
    evidence.published.remove(event_id)


# Each is given the evidence, and the id of a confirmed order.
FORGERIES = {
    "its order is lost": lambda evidence, id: evidence.orders.pop(id),
    "can still be paid": lambda evidence, id: evidence.payable.add(id),
    "is still paid": lambda evidence, id: evidence.orders.update({id: ("", "paid", "")}),
    "no caller was told": lambda evidence, id: evidence.orders.update(twin=evidence.orders[id]),
    "but was charged": lambda evidence, id: evidence.charges[id].append(evidence.charges[id][0]),
    "the gateway keeps 0": lambda evidence, id: evidence.charges.pop(id),
    "should have paid 0": lambda evidence, id: evidence.orders.update({id: ("", "cancelled", "")}),
    "no fault touched it": lambda evidence, id: evidence.orders.update(
        {id: ("", "cancelled", "service_unavailable")}
    ),
    "its shipment is None": lambda evidence, id: evidence.shipments.pop(id),
    "available and reserved": lambda evidence, id: evidence.stock.update(PEN=(0, 0)),
    "is oversold": lambda evidence, id: evidence.opening_stock.update(PEN=1),
    "The coupon gave": lambda evidence, id: setattr(evidence, "coupon_uses", -1),
    "has 2 returns": lambda evidence, id: evidence.returns.update({id: [("completed", 1, 0)] * 2}),
    "back for a unit": lambda evidence, id: evidence.returns.update({id: [("completed", 1, 0)]}),
    "the carrier has": lambda evidence, id: evidence.labels.update({id: [("voided", ["bought"])]}),
    "was erased unasked": lambda evidence, id: evidence.erased.symmetric_difference_update({id}),
    "never arrived": lambda evidence, id: evidence.received.popitem(),
    "had 0 order.confirmed events": forget_event,
}


@pytest.mark.parametrize("complaint", FORGERIES)
def test_the_verdict_notices(report, complaint):
    evidence = copy.deepcopy(report.evidence)
    confirmed = next(id for id, (_, status, _) in evidence.orders.items() if status == "confirmed")

    FORGERIES[complaint](evidence, confirmed)

    assert any(complaint in violation for violation in verdict.violations(evidence))
