"""The fixture that 0.1.0 shipped with: sagas at every step, and undelivered events."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.apps import apps

from shop.celery import app
from tests.support.live import WAITING, LiveShop
from tests.support.servers import eventually

FIRST = Path(__file__).parent / "0.1.0"


def restore(tmp_path):
    (tmp_path / "data").mkdir()
    for dump in FIRST.glob("*.sql"):
        with closing(sqlite3.connect(tmp_path / "data" / f"{dump.stem}.sqlite3")) as database:
            database.executescript(dump.read_text())


@pytest.mark.embedded
def test_stored_data_opens_and_its_work_is_finished(tmp_path):
    restore(tmp_path)
    with LiveShop(tmp_path) as shop:
        everywhere = [
            ("orders", "orders_order WHERE due_at IS NOT NULL"),
            *WAITING["events"],
            *WAITING["deliveries"],
        ]
        assert all(shop.sql(alias, f"SELECT 1 FROM {rows}") for alias, rows in everywhere)
        stored = shop.sql("orders", "SELECT count(*) FROM orders_order")[0][0]
        events = {id for (id,) in shop.sql("orders", "SELECT id FROM orders_outboxevent")}
        shop.start()
        fed = shop.get("/api/events/?limit=250").json()["results"]
        assert set() < events <= {event["id"].replace("-", "") for event in fed}
        returned = "SELECT 1 FROM payments_payment WHERE refunded = 100"
        eventually(lambda: shop.sql("payments", returned) and shop.is_quiet())
        assert not shop.sql("default", "SELECT 1 FROM shop_delivery WHERE status <> 'delivered'")

        orders = shop.get("/api/orders/").json()["results"]
        assert len(orders) == stored
        assert [o["status"] for o in orders] == [o["email"].partition("@")[0] for o in orders]
        sent = [order for order in orders if order["delivery"]]
        assert sent
        for order in sent:
            shipment = shop.get(f"/api/shipments/{order['id']}/").json()
            for (parcel,) in (order["parcels"], shipment["parcels"]):
                assert parcel["items"] == shipment["items"]
                assert parcel["tracking_number"] == order["delivery"]["tracking_number"]
        a_stored_return_is_finished_once_and_counts_against_later_ones(shop)
        eventually(lambda: shop.command("audit", check=False).returncode == 0, what="a clean audit")


def a_stored_return_is_finished_once_and_counts_against_later_ones(shop):
    (stored,) = shop.get("/api/returns/").json()["results"]
    url = f"/api/orders/{stored['order_id']}/"
    restocks = "SELECT available FROM inventory_movement WHERE kind = 'returned'"
    refunds = "SELECT 1 FROM payments_payment WHERE refunded = 100"
    eventually(lambda: shop.sql("inventory", restocks) and shop.sql("payments", refunds))

    assert (stored["status"], stored["amount"]) == ("completed", "1.00")
    assert (stored["reason"], stored["created_at"][:19]) == ("Unwanted", "2027-01-01T15:48:52")
    assert stored["items"] == [{"sku": "CABLE", "quantity": 1, "restock": True, "unsent": False}]
    assert shop.get(url).json()["returns"] == [stored]
    assert shop.sql("inventory", restocks) == [(1,)]

    again = shop.request("POST", f"{url}returns/", {"items": [{"sku": "CABLE", "quantity": 1}]})
    assert "At most 0 of CABLE" in again.json()["detail"]
    assert shop.request("POST", f"{url}returns/", {"amount": "223.96"}).status_code == 409
    assert shop.request("POST", f"{url}returns/", {"amount": "223.95"}).status_code == 201
    eventually(lambda: shop.get(url).json()["refunded"] == "224.95")


# What the first release's beat stores. Its fixture was made without one.
FIRST_SCHEDULE = [
    "orders.saga.chains.dispatch",
    "orders.audit.schedule.run_audit",
    *(f"orders.imports.tasks.{name}" for name in ("run_imports", "prune_uploads")),
    *(f"payments.tasks.{n}" for n in ("follow_refunds", "read_stripe_notices", "poll_stripe")),
    *(f"shop.tasks.{name}" for name in ("drain_outboxes", "resume_deliveries", "mail_alerts")),
    *(f"shop.tasks.{name}" for name in ("prune_sessions", "prune_events")),
]
SCHEDULE = """
    INSERT INTO django_celery_beat_periodictask (name, task, enabled,
    args, kwargs, headers, total_run_count, date_changed, description, one_off)
    VALUES (%s, %s, %s, '[]', '{}', '{}', 0, '2027-01-01', '', 0)
"""
# What its workers run before they relay, deliver, claim a saga or charge. If one were left
# running, none of this may succeed.
SHUT_OUT = [
    ("default", "SELECT 1 FROM shop_webhookendpoint"),
    ("default", "SELECT history FROM shop_delivery"),
    ("orders", "UPDATE orders_order SET attention = attention"),
    ("payments", "UPDATE payments_payment SET owed = owed"),
]
GRANTS = """
    SELECT group_id, app_label, model, codename FROM auth_group_permissions
    JOIN auth_permission p ON p.id = permission_id
    JOIN django_content_type t ON t.id = content_type_id
"""


@pytest.mark.embedded
def test_the_first_releases_schedule_permissions_and_flags_follow_the_code(tmp_path):
    restore(tmp_path)
    shop = LiveShop(tmp_path)
    for task in FIRST_SCHEDULE:
        shop.sql("default", SCHEDULE, task, task, not task.endswith("prune_uploads"))
    for task in ("saga.chains.dispatch", "payments.stripe.tasks.poll_events"):  # from a new beat
        shop.sql("default", SCHEDULE, task, task, True)
    flag = "UPDATE orders_order SET needs_attention = 1, flagged = %s, attention = %s WHERE {}"
    shop.sql("orders", flag.format("number = 1"), False, "Cannot undo charge. It failed.")
    shop.sql("orders", flag.format("number = 2"), True, "The buyer's bank disputes 1.00 USD.")
    for first_releases in SHUT_OUT:
        shop.sql(*first_releases)
    granted = set(shop.sql("default", GRANTS))

    shop.command("migrate")

    app.loader.import_default_modules()
    schedule = shop.sql(
        "default", "SELECT name, task, enabled FROM django_celery_beat_periodictask"
    )
    assert all(name == task and task in app.conf.beat_schedule for name, task, _ in schedule)
    assert [task.rpartition(".")[2] for _, task, enabled in schedule if not enabled] == [
        "prune_uploads"
    ]
    for first_releases in SHUT_OUT:
        with pytest.raises(sqlite3.OperationalError, match="no such"):
            shop.sql(*first_releases)
    kept = set(shop.sql("default", GRANTS))
    assert granted <= kept
    assert all(apps.get_model(label, model) for _, label, model, _ in kept)
    assert shop.sql("orders", "SELECT flagged, message FROM orders_attention ORDER BY flagged") == [
        (0, "Cannot undo charge. It failed."),
        (1, "The buyer's bank disputes 1.00 USD."),
    ]
