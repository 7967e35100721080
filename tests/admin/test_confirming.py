"""A confirmation does what it showed, once: stale, repeated, interrupted, and by two at once."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import OperationalError, connections

from inventory import levels
from promotions import points
from promotions.models import Account
from shop.admin import receipts
from shop.models import ApiKey, Delivery, Receipt, WebhookEndpoint
from tests.admin.staff import choose, filled, hidden, letters, login, send

ADJUST = "/admin/inventory/stock/LAPTOP/do/adjust/"
ANY_SKU = "/admin/inventory/stock/do/adjust_any/"
POINTS = "/admin/promotions/account/do/adjust_any/"
LETTERS = "/admin/shop/delivery/"
TEN = {"change": "10", "reason": "Delivery"}


class Crash(BaseException):
    pass


def at_once(*sendings):
    start = Barrier(len(sendings))

    def post(sending):
        client, url, form = sending
        start.wait()
        try:
            return client.post(url, form)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(sendings)) as threads:
        return list(threads.map(post, sendings))


def said(page):
    return [str(message) for message in page.context["messages"]]


def test_a_level_that_has_moved_is_shown_before_anything_happens(world, operator):
    form = hidden(operator.get(ADJUST)) | TEN
    levels.set_on_hand({"LAPTOP": 20}, actor="key:scanner")

    page = operator.post(ADJUST, form)
    assert world.stock("LAPTOP") == (20, 0)
    assert "has changed since you opened" in page.text
    assert "20 on hand" in page.text

    operator.post(ADJUST, filled(page))
    assert world.stock("LAPTOP") == (30, 0)


def test_a_new_order_does_not_hold_up_an_adjustment(world, operator):
    form = hidden(operator.get(ADJUST)) | TEN
    world.buy({"LAPTOP": 1})
    operator.post(ADJUST, form)

    assert world.stock("LAPTOP") == (19, 1)


def test_a_colleague_who_was_quicker_is_named_whichever_page_they_used(world, operator):
    form = hidden(operator.get(ANY_SKU)) | TEN
    send(login("Warehouse", name="wanda"), ADJUST, **TEN)

    assert "staff:wanda acted after you" in operator.post(ANY_SKU, form | {"sku": "LAPTOP"}).text
    operator.post(ANY_SKU, form | {"sku": "MOUSE"})
    assert (world.stock("LAPTOP"), world.stock("MOUSE")) == ((20, 0), (15, 0))


def test_a_double_click_leaves_one_message(world, operator):
    form = hidden(operator.get(ADJUST)) | TEN
    operator.post(ADJUST, form)

    assert said(operator.post(ADJUST, form, follow=True)) == [
        "Already done: LAPTOP was adjusted by +10. Nothing more was changed."
    ]


@pytest.mark.parametrize("lost", ["_key", "_shown", "_after"])
def test_a_form_that_does_not_say_what_it_showed_does_nothing(world, operator, lost):
    page = operator.post(ADJUST, hidden(operator.get(ADJUST)) | TEN | {lost: ""})

    assert "Nothing was done" in page.text
    assert world.stock("LAPTOP") == (10, 0)


def test_a_selection_that_has_gained_a_row_is_shown_again(world, operator):
    (older,), (newer,) = letters(1, status="pending"), letters(1)
    url = f"{LETTERS}?status__exact=dead"
    form = hidden(choose(operator, url, "discard", [newer.pk], across=True)) | {"reason": "Noise"}
    Delivery.objects.filter(pk=older.pk).update(status="dead")

    assert "2 deliveries" in operator.post(url, form).text
    assert Delivery.objects.filter(status="dead").count() == 2


def test_two_people_at_once_get_one_effect(world, operator):
    points.adjust("crm-7", 5, actor="tests", reason="Welcome")
    people = [operator, login("Operators", name="otto")]
    for url, fields in ((ADJUST, TEN), (POINTS, TEN | {"customer": "crm-7"})):
        replies = at_once(*((each, url, hidden(each.get(url)) | fields) for each in people))
        assert sorted(reply.status_code for reply in replies) == [200, 302]

    assert (world.stock("LAPTOP"), Account.objects.get().balance) == ((20, 0), 15)


@pytest.mark.parametrize(
    ("model", "fields"),
    [(ApiKey, {"name": "Till"}), (WebhookEndpoint, {"url": "https://example.com/hook"})],
)
def test_a_form_sent_twice_at_once_mints_one_secret(operator, model, fields):
    url = f"/admin/shop/{model._meta.model_name}/add/"
    form = filled(operator.get(url)) | fields
    replies = at_once((operator, url, form), (operator, url, form))

    assert model.objects.count() == 1
    assert sorted(reply.status_code for reply in replies) == [200, 302]
    assert "was shown once" in operator.post(url, form, follow=True).text


def test_a_deletion_sent_twice_is_already_done(operator):
    endpoint = WebhookEndpoint.objects.create(url="https://example.com/hook")
    url = f"/admin/shop/webhookendpoint/{endpoint.pk}/delete/"
    form = hidden(operator.get(url))
    operator.post(url, form)

    (message,) = said(operator.post(url, form, follow=True))
    assert message.startswith("Already done: The webhook endpoint")


def test_the_demos_button_places_one_order(world, operator, settings):
    settings.SHOP_DEMO = True
    form = hidden(operator.get("/admin/")) | {"button": "order"}
    first, second = at_once(*[(operator, "/admin/demo/", form)] * 2)

    assert first.url == second.url
    assert "/orders/order/" in first.url


@pytest.mark.parametrize("failure", [Crash, OperationalError])
def test_a_crash_after_the_effect_does_not_allow_a_second(world, operator, monkeypatch, failure):
    def die(*args):
        raise failure

    (letter,) = letters(1)
    replay = f"{LETTERS}{letter.pk}/do/replay/"
    forms = {url: hidden(operator.get(url)) | TEN | {"sku": "MOUSE"} for url in (ANY_SKU, replay)}
    with monkeypatch.context() as patch:
        patch.setattr(receipts, "finish", die)
        for url, form in forms.items():
            try:
                assert operator.post(url, form).status_code == 503
            except Crash:
                world.clock.shift(2 * receipts.LEASE)
    Delivery.objects.update(status="dead")

    assert "already adjusted" in operator.post(ANY_SKU, forms[ANY_SKU], follow=True).text
    assert "was interrupted" in operator.post(replay, forms[replay]).text
    assert (world.stock("MOUSE"), Delivery.objects.get().status) == ((15, 0), "dead")


def test_a_slow_operation_holds_up_only_its_own_row(world, operator, monkeypatch):
    monkeypatch.setattr(receipts, "PATIENCE_SECONDS", 2 * receipts.POLL_SECONDS)
    send(operator, ADJUST, **TEN)
    Receipt.objects.update(state="running")

    assert "still under way" in send(operator, ADJUST, **TEN).text
    send(operator, ANY_SKU, sku="MOUSE", **TEN)
    assert (world.stock("LAPTOP"), world.stock("MOUSE")) == ((20, 0), (15, 0))
