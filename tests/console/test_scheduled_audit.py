"""The audit that beat runs."""

import threading
from datetime import timedelta

import pytest

from inventory.models import Stock
from orders.audit import schedule, sweep
from orders.audit.schedule import run_audit
from orders.models import AuditRun
from payments.sandbox.models import SandboxPayment
from shipping.models import Shipment
from shop.celery import app
from shop.models import Alert
from tests.admin.staff import send
from tests.support.faults import Killed, databases_down, die


def alerts():
    return list(Alert.objects.filter(kind="audit").order_by("pk").values_list("message", flat=True))


def test_it_is_scheduled_and_can_be_asked_for(world, ann):
    world.buy()
    send(ann, "/admin/orders/auditrun/do/run/")
    world.run()

    run = AuditRun.objects.get()
    assert (run.status, run.orders_checked, run.finding_count, alerts()) == ("finished", 1, 0, [])
    assert "All agrees" in ann.get("/admin/").text
    assert app.conf.beat_schedule[run_audit.name]["schedule"] == 3600


def test_a_finding_is_shown_each_time_and_alerts_once(world, ann):
    order = world.buy()
    Shipment.objects.all().delete()
    run_audit()
    with databases_down("shipping"):
        run_audit()
    Stock.objects.filter(sku="CABLE").update(available=99)
    run_audit()
    run_audit()

    assert alerts() == [
        f"Order {order.number}: is confirmed, but has no shipment",
        "The audit could not finish. OperationalError: The shipping database is down.",
        "SKU CABLE: differs from its ledger by -1 available and +0 reserved",
    ]
    assert "2 findings" in ann.get("/admin/").text
    page = ann.get(f"/admin/orders/auditrun/{AuditRun.objects.last().pk}/change/").text
    assert f"/order/{order.number}/change/" in page


def test_a_flood_of_findings_is_summed_up_once(world, monkeypatch):
    monkeypatch.setattr(schedule, "FINDINGS_KEPT", 3)
    monkeypatch.setattr(schedule, "FINDINGS_ALERTED", 2)
    Stock.objects.update(available=12345)
    run_audit()
    run_audit()

    assert len(alerts()) == 3
    assert f"{Stock.objects.count() - 2} more" in alerts()[-1]


def test_a_failed_audit_does_not_pass_for_a_clean_one(world, ann):
    run_audit()
    for _ in range(2):
        with databases_down("payments"):
            run_audit()

    assert len(alerts()) == 1
    assert "<strong>Failed</strong>" in ann.get("/admin/").text


def test_two_never_overlap_but_a_dead_one_is_replaced(world, gateway):
    gateway.before["ledger"] = die
    with pytest.raises(Killed):
        run_audit()
    run_audit()
    assert AuditRun.objects.get().status == "running"

    world.clock.shift(schedule.PRESUMED_DEAD_AFTER + timedelta(seconds=1))
    run_audit()
    assert [run.status for run in AuditRun.objects.order_by("pk")] == ["failed", "finished"]


def test_the_gateways_window_moves_on_only_past_a_clean_audit(world):
    world.buy()
    SandboxPayment.objects.update(amount=1)
    counts = []
    for amount in (1, 1, 1, 3_200_000, 1):
        SandboxPayment.objects.update(amount=amount)
        run_audit()
        counts.append(AuditRun.objects.last().finding_count)
        world.clock.shift(timedelta(days=10))

    assert counts == [1, 1, 1, 0, 0]


def test_it_rests_between_pages_and_ends_when_its_worker_stops(world, monkeypatch):
    rests = []

    class Stopping(threading.Event):
        def wait(self, seconds):
            rests.append(seconds)
            return len(rests) == 2

    monkeypatch.setattr(schedule, "stopping", Stopping())
    for module in (schedule, sweep):
        monkeypatch.setattr(module, "PAGE", 1)
    world.buy(), world.buy(), world.buy()
    run_audit()

    run = AuditRun.objects.get()
    assert (run.status, run.orders_checked, min(rests) > 0) == ("failed", 2, True)
