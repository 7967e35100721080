"""A step that keeps failing is on the dashboard at once, and operators hear of it once."""

from django.utils.html import strip_tags

from shop import switches
from shop.models import Alert

ALL_WELL = "No order needs attention"


def alerts():
    return list(Alert.objects.filter(kind="outage").values_list("message", flat=True))


def dashboard(staff):
    return strip_tags(staff.get("/admin/").text)


def test_a_gateway_outage_is_told_within_a_minute_and_once(world, ann, gateway):
    gateway.down = True
    orders = [world.buy({"MOUSE": 1}) for _ in range(3)]
    page = dashboard(ann)
    assert "3 orders are failing at charge" in page
    assert "The gateway is down." in page
    assert ALL_WELL not in page
    assert ann.listed(ann.get("/admin/").context["failures"][0][1]) == orders[::-1]

    world.advance(40)
    (alert,) = alerts()
    assert alert.startswith("3 orders are failing at charge.")
    assert "The gateway is down." in alert

    world.advance(600, tick=10)  # they are called off, and for a while nothing fails
    world.buy({"MOUSE": 1})
    world.advance(60)
    assert alerts() == [alert]


def test_the_next_outage_has_its_own_alert(world, ann, gateway):
    for outages in (1, 2):
        gateway.down = True
        order = world.buy({"MOUSE": 1})
        world.advance(40)
        gateway.down = False
        world.advance(60)

        assert world.fresh(order).status == "confirmed"
        assert len(alerts()) == outages
        assert ALL_WELL in dashboard(ann)


def test_a_failure_that_passes_alerts_nobody(world, gateway):
    gateway.down = True
    world.buy()
    world.advance(4)
    gateway.down = False
    world.advance(60)

    assert alerts() == []


def test_a_carrier_outage_is_told_beside_the_gateways(world, ann, demo, gateway):
    switches.set_down("carrier", True)
    world.buy()
    gateway.down = True
    world.buy()
    world.advance(40)

    assert "1 order is failing at create shipment" in dashboard(ann)
    assert len(alerts()) == 2


def test_undos_that_fail_are_told_too_and_alert_from_the_second(world, ann, gateway):
    orders = [world.buy(), world.buy()]
    gateway.down = True
    for count, summary in enumerate(["1 order is", "2 orders are"]):
        ann.do("cancel", orders[count])
        world.advance(40)
        assert f"{summary} failing to undo charge" in dashboard(ann)
        assert len(alerts()) == count

    assert ann.listed(attention="failing") == orders[::-1]


def test_lists_tell_failing_from_waiting_for_the_buyer(world, ann, gateway):
    unpaid = world.buy(payment_method="")
    gateway.down = True
    failing = world.buy()

    assert ann.listed(attention="buyer") == [unpaid]
    assert ann.listed(attention="failing") == [failing]
    rows = strip_tags(ann.get("/admin/orders/order/").text.partition("<tbody>")[2])
    assert "Waiting for the buyer" in rows.partition("Failing at charge")[2]
