"""The confirmation page that every operation shares, seen through dead letters."""

import pytest

from shop.events.event import all_subscribers
from shop.models import Delivery
from tests.admin.staff import choose, errors, hidden, letters, login, send

LIST = "/admin/shop/delivery/"


def dead():
    return Delivery.objects.filter(status="dead").count()


@pytest.fixture
def ann(world):
    return login(permissions=["shop.view_delivery", "shop.replay_delivery"])


def test_nothing_happens_until_it_is_confirmed_with_a_reason(ann):
    (letter,) = letters(1)
    url = f"{LIST}{letter.pk}/do/replay/"
    assert url in ann.get(f"{LIST}{letter.pk}/change/").text
    assert ann.get(url, {"reason": "In the address"}).status_code == 200
    assert "reason" in errors(send(ann, url, reason="  "))
    assert dead() == 1

    assert "replayed: 1" in ann.get(send(ann, url, reason="Fixed").url).text
    letter.refresh_from_db()
    assert letter.status == "pending"
    assert "Replayed by staff:ann: Fixed" in letter.notes


def test_each_operation_needs_its_own_permission(ann):
    (letter,) = letters(1)
    assert "discard" not in ann.get(f"{LIST}{letter.pk}/change/").text
    assert ann.post(f"{LIST}{letter.pk}/do/discard/", {"reason": "No"}).status_code == 403
    ann.post(LIST, {"action": "discard", "_selected_action": letter.pk, "reason": "No"})
    assert dead() == 1


def test_only_the_ticked_rows_are_acted_on(ann):
    first, second, _ = letters(3)
    page = choose(ann, LIST, "replay", [first.pk, second.pk])
    assert "2 deliveries" in page.text
    assert dead() == 3
    ann.post(LIST, hidden(page) | {"reason": "Fixed"})
    assert dead() == 1


def test_select_all_covers_every_page_of_the_filter_but_not_what_arrives_later(ann):
    first, *_ = letters(1200)
    letters(5, status="delivered")
    url = f"{LIST}?status__exact=dead"
    page = choose(ann, url, "replay", [first.pk], across=True)
    assert "1,200 deliveries" in page.text
    assert len(hidden(page)["_selected_action"]) == 1
    letters(2)
    assert ann.post(url, hidden(page) | {"reason": "Fixed"}).url == url
    assert dead() == 2


def test_a_rejection_comes_back_on_the_form(world):
    essential = next(name for name, each in all_subscribers().items() if not each.discardable)
    (letter,) = letters(1, subscriber=essential)
    page = send(login(superuser=True), f"{LIST}{letter.pk}/do/discard/", reason="Noise")
    assert "can only be replayed" in page.text
    assert "Noise" in page.text
    assert dead() == 1


def test_a_malformed_or_vanished_target_is_refused(ann):
    assert choose(ann, LIST, "replay", ["one"]).status_code == 400
    assert choose(ann, LIST, "replay", [404]).url == LIST
    assert ann.get(f"{LIST}one/do/replay/").status_code == 404


def test_a_long_list_is_not_counted_to_its_end_yet_every_page_opens(ann, monkeypatch):
    monkeypatch.setattr("shop.admin.counting.COUNTED_AHEAD", 300)
    letters(450)
    assert "300+ deliveries" in ann.get(LIST).text
    last = ann.get(LIST, {"p": 5})
    assert "450 deliveries" in last.text
    assert len(last.context["cl"].result_list) == 50
