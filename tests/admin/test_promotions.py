from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError, connections, transaction

from promotions.admin import CouponForm
from promotions.models import Account, Coupon, PointsEntry
from tests.admin.staff import errors, hidden, send

COUPONS = "/admin/promotions/coupon/"
ACCOUNTS = "/admin/promotions/account/"
TEN = {"code": " ten ", "percent_off": "10", "minimum_order": "0", "active": "on"}


@pytest.fixture
def page(operator):
    operator.post(f"{COUPONS}add/", TEN)
    return f"{COUPONS}{Coupon.objects.get(code='TEN').pk}/change/"


def test_saving_a_coupon_keeps_the_uses_made_since_its_form_was_opened(world, operator, page):
    operator.get(page)
    world.buy({"CABLE": 1}, coupon="ten")
    assert operator.post(page, TEN | {"code": "OTHER", "uses": 0, "max_uses": 5}).status_code == 302
    coupon = Coupon.objects.get(code="TEN")
    assert (coupon.uses, coupon.max_uses) == (1, 5)


@pytest.mark.services
def test_no_redemption_can_come_between_checking_the_form_and_saving_it(
    operator, page, monkeypatch
):
    def try_to_lock():
        try:
            with pytest.raises(OperationalError), transaction.atomic(using="promotions"):
                Coupon.objects.select_for_update(nowait=True).get(code="TEN")
        finally:
            connections.close_all()

    attempts = []
    with ThreadPoolExecutor(1) as thread:
        monkeypatch.setattr(
            CouponForm, "clean", lambda form: attempts.append(thread.submit(try_to_lock).result())
        )
        operator.post(page, TEN)
    assert len(attempts) == 1


def test_a_limit_below_the_uses_so_far_is_a_form_error(world, operator, page):
    for _ in range(2):
        world.buy({"CABLE": 1}, coupon="TEN")
    assert "uses so far: 2" in errors(operator.post(page, TEN | {"max_uses": 1}))["max_uses"]
    assert operator.post(page, TEN | {"max_uses": 2}).status_code == 302


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"code": "Ten"}, "already exists"),
        ({"code": "ß" * 64}, "at most 64"),
        ({"amount_off": "5"}, "either a percentage or an amount"),
        ({"percent_off": ""}, "either a percentage or an amount"),
        ({"percent_off": "101"}, "100"),
        (
            {"valid_from_0": "2030-02-01", "valid_from_1": "00:00"}
            | {"valid_until_0": "2030-01-01", "valid_until_1": "00:00"},
            "after the start",
        ),
    ],
)
def test_a_faulty_coupon_is_a_form_error(operator, page, fault, message):
    reply = operator.post(f"{COUPONS}add/", TEN | {"code": "NEW"} | fault)
    assert message in " ".join(errors(reply).values())


def test_points_are_adjusted_once_and_never_below_zero(world, operator):
    grant = f"{ACCOUNTS}do/adjust_any/"
    form = hidden(operator.get(grant)) | {"customer": "crm/7", "change": 500, "reason": "Sorry"}
    for _ in range(2):
        operator.post(grant, form)
    adjust = f"{ACCOUNTS}crm_2F7/do/adjust/"
    assert "has only 500 points" in send(operator, adjust, change=-501, reason="Mistake").text
    send(operator, adjust, change=-100, reason="Mistake")
    assert Account.objects.get(customer="crm/7").balance == 400
    assert {entry.actor for entry in PointsEntry.objects.all()} == {"staff:olga"}
    assert world.findings() == []
