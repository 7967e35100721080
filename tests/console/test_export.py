"""The accountant's file."""

import csv
import io
from datetime import UTC, datetime

from backoffice.console import export
from tests.support.faults import databases_down, statements

URL = "/admin/orders/order/export/"
ALWAYS = {"first": "2000-01-01", "last": "2900-01-01"}


def rows(reply):
    return list(csv.DictReader(io.StringIO(reply.getvalue().decode("utf-8-sig"))))


def test_it_shows_what_was_charged_and_refunded(world, ann):
    world.buy({"MOUSE": 2, "CABLE": 1})
    world.clock.shift(1)
    world.buy({"MOUSE": 1}, address={"line1": "REFUSE"})
    world.clock.shift(1)
    world.buy({"MOUSE": 1}, payment_method="pm_declined")
    columns = ("status", "items", "total", "charged", "refunded")

    assert [[row[name] for name in columns] for row in rows(ann.get(URL, ALWAYS))] == [
        ["confirmed", "2 x MOUSE; 1 x CABLE", "1550.00", "1550.00", "0.00"],
        ["cancelled", "1 x MOUSE", "650.00", "650.00", "650.00"],
        ["cancelled", "1 x MOUSE", "650.00", "0.00", "0.00"],
    ]


def test_it_shows_what_was_charged_back(world, ann):
    world.buy({"MOUSE": 1}, payment_method="pm_chargeback")

    assert [row["charged_back"] for row in rows(ann.get(URL, ALWAYS))] == ["650.00"]


def test_text_stays_text(world, ann):
    world.buy(customer="=1+1", email="+zoe@example.com", address={"name": 'Zoë "Z", 山田;=2'})
    (row,) = rows(ann.get(URL, ALWAYS))

    assert (row["customer"], row["email"]) == ("'=1+1", "'+zoe@example.com")
    assert row["name"] == 'Zoë "Z", 山田;=2'


def test_a_day_is_the_shops_own(world, staff, settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    for day, hour, minute, second in [
        (1, 14, 59, 59),
        (1, 15, 0, 0),
        (2, 14, 59, 59),
        (2, 15, 0, 0),
    ]:
        world.clock.move_to(datetime(2040, 3, day, hour, minute, second, tzinfo=UTC))
        world.place()
    reply = staff("acc", "export_order").get(URL, {"first": "2040-03-02", "last": "2040-03-02"})

    assert [row["placed"] for row in rows(reply)] == ["2040-03-02 00:00:00", "2040-03-02 23:59:59"]


def test_it_reads_a_page_at_a_time_as_the_file_is_sent(world, ann, monkeypatch):
    monkeypatch.setattr(export, "PAGE", 2)
    placed = {str(world.place().id) for _ in range(5)}
    reply = ann.get(URL, ALWAYS)
    with statements() as later:
        sent = [row["id"] for row in rows(reply)]

    assert sorted(sent) == sorted(placed)
    assert [alias for alias, _ in later] == ["orders", "payments"] * 2


def test_a_file_that_an_outage_cuts_short_says_so(world, ann, monkeypatch):
    monkeypatch.setattr(export, "PAGE", 1)
    world.place(), world.place()
    reply = ann.get(URL, ALWAYS)
    with databases_down("orders"):
        assert rows(reply)[-1]["number"].startswith("INCOMPLETE")


def test_a_selection_can_be_exported_by_those_who_may(world, ann, staff):
    order, viewer = world.place(), staff("vi", "view_order")
    world.place()
    chosen = {"action": "export_selection", "_selected_action": order.pk}

    assert [row["id"] for row in rows(ann.post("/admin/orders/order/", chosen))] == [str(order.id)]
    assert not viewer.post("/admin/orders/order/", chosen).streaming
    assert viewer.get(URL, ALWAYS).status_code == 403


def test_bad_days_and_outages_give_an_error_and_no_file(world, ann):
    world.buy()

    assert "cannot be before" in ann.get(URL, {"first": "2030-01-02", "last": "2030-01-01"}).text
    assert "Days must be" in ann.get(URL, {"first": "0001-01-01", "last": "9999-12-31"}).text
    with databases_down("payments"):
        assert ann.get(URL, ALWAYS).status_code == 503
