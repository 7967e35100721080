"""The API and the admin hold a coupon to the same rules."""

from datetime import UTC, datetime

import pytest

from catalog.models import ShippingMethod
from promotions.models import Coupon
from shop.errors import Invalid
from tests.admin.staff import errors, login, send

pytestmark = pytest.mark.embedded

COUPONS = "/admin/promotions/coupon/"
MIDNIGHT_IN_TOKYO = datetime(2040, 5, 10, 15, tzinfo=UTC)


@pytest.fixture(params=["api", "admin"])
def save(request, world, api, settings):
    """Saves the coupon X at noon on 10 May in Tokyo. Returns the faults, by field."""
    settings.TIME_ZONE = "Asia/Tokyo"
    world.clock.move_to(datetime(2040, 5, 10, 3, tzinfo=UTC))
    staff = login(superuser=True)

    def by_api(**fields):
        reply = api.put("/api/coupons/X/", fields).json()
        return {fault["field"]: fault["detail"] for fault in reply.get("errors", ())}

    def by_admin(**fields):
        for name in fields.keys() & {"valid_from", "valid_until"}:
            fields[f"{name}_0"], _, fields[f"{name}_1"] = fields.pop(name).partition("T")
        stored = Coupon.objects.first()
        url = f"{COUPONS}{stored.pk}/change/" if stored else f"{COUPONS}add/"
        reply = send(staff, url, **{"code": "X", "minimum_order": 0, "active": True} | fields)
        return {} if reply.status_code == 302 else errors(reply)

    return by_api if request.param == "api" else by_admin


def test_a_date_alone_is_the_whole_of_that_day_in_the_shops_zone(world, save):
    assert save(percent_off=10, valid_from="2040-05-10", valid_until="2040-05-10") == {}
    assert Coupon.objects.get().valid_from == datetime(2040, 5, 9, 15, tzinfo=UTC)

    world.clock.move_to(MIDNIGHT_IN_TOKYO.timestamp() - 0.5)
    assert world.place(coupon="X").discount
    world.clock.move_to(MIDNIGHT_IN_TOKYO)
    with pytest.raises(Invalid, match="expired"):
        world.place(coupon="X")


@pytest.mark.parametrize("save", ["admin"], indirect=True)
def test_today_and_midnight_in_the_admin_is_through_today(world, save):
    assert save(percent_off=10, valid_until="2040-05-10T00:00:00") == {}
    assert save(percent_off=20, valid_until="2040-05-10T23:59:59") == {}

    assert (MIDNIGHT_IN_TOKYO - Coupon.objects.get().valid_until).total_seconds() == 1e-6


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"percent_off": 10, "valid_until": "2040-05-09"}, "valid_until", "in the past"),
        (
            {"percent_off": 10, "valid_from": "2040-06-02", "valid_until": "2040-06-01"},
            "valid_until",
            "after the start",
        ),
        ({"percent_off": "0"}, "percent_off", "more than 0"),
        ({"amount_off": "0.00"}, "amount_off", "more than 0"),
    ],
)
def test_a_coupon_that_could_never_help_is_refused(save, fields, field, words):
    assert words in save(**fields)[field]
    assert not Coupon.objects.exists()


def test_a_start_cannot_be_moved_past_the_end(save):
    save(percent_off=10, valid_until="2040-06-01")

    assert "valid_until" in save(percent_off=10, valid_from="2040-06-02", valid_until="2040-06-01")


def test_an_expired_coupon_can_still_be_edited(save):
    end = datetime(2039, 12, 31, 15, tzinfo=UTC)  # midnight in Tokyo
    Coupon.objects.create(code="X", percent_off=10, valid_until=end)
    shown = "2040-01-01T00:00:00" if save.__name__ == "by_admin" else end.isoformat()

    assert save(percent_off=20, valid_until=shown) == {}
    assert Coupon.objects.values_list("percent_off", "valid_until").get() == (20, end)


@pytest.mark.parametrize(("discount", "total"), [({}, 1000), ({"percent_off": 10}, 900)])
def test_free_shipping_comes_alone_or_with_a_discount(world, save, discount, total):
    world.add_product("MUG", price=1000, stock=1)
    ShippingMethod.objects.create(code="post", name="Post", price=490, countries=["US"])
    assert "free" in " ".join(save(free_shipping=False).values())
    assert save(free_shipping=True, **discount) == {}

    order = world.buy({"MUG": 1}, coupon="x")

    assert (order.status, order.shipping_method, order.total) == ("confirmed", "post", total)
    assert Coupon.objects.get().uses == 1
