"""The demo's switches and sample orders."""

import pytest

from orders.models import Order
from shop import switches

pytestmark = pytest.mark.embedded


def press(client, button):
    return client.post("/admin/demo/", {"button": button})


@pytest.mark.parametrize(("service", "status"), [("gateway", "reserved"), ("carrier", "paid")])
def test_an_order_waits_for_a_service_and_recovers_by_itself(world, ann, demo, service, status):
    press(ann, f"down {service}")
    press(ann, "order")
    world.advance(10)
    assert Order.objects.get().status == status
    assert f"Bring {service} back" in ann.get("/admin/").text

    press(ann, f"up {service}")
    world.advance(16)
    assert Order.objects.get().status == "confirmed"


def test_samples_load_once_and_leave_the_documented_stock_alone(world, ann, demo):
    for _ in range(2):
        press(ann, "samples")
        world.run()
    world.advance(2)

    states = ("status", "reason_code", "delivery_status", "needs_attention")
    assert sorted(Order.objects.values_list(*states)) == [
        ("cancelled", "out_of_stock", "", False),
        ("cancelled", "payment_declined", "", False),
        ("cancelled", "shipping_refused", "", False),
        ("compensating", "shipping_refused", "", True),
        ("confirmed", "", "", False),
        ("confirmed", "", "", False),
        ("confirmed", "", "delivered", False),
        ("confirmed", "", "dispatched", False),
        ("reserved", "", "", False),
    ]
    assert [world.stock(sku) for sku in ("LAPTOP", "MOUSE", "CABLE")] == [(10, 0), (5, 0), (100, 0)]
    assert "Load sample orders" not in ann.get("/admin/").text
    assert world.findings() == []


def test_a_real_shop_has_no_controls(ann):
    assert "Demo controls" not in ann.get("/admin/").text
    assert press(ann, "samples").status_code == 404


def test_a_viewer_cannot_work_the_controls(staff, demo):
    assert press(staff("vi", "view_order"), "down gateway").status_code == 403
    assert not switches.is_down("gateway")
