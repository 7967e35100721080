"""Each flow is on the dashboard and on its order's page, with one drawing, timeline and retry."""

from dataclasses import replace
from unittest import mock

import pytest
from django.utils.html import strip_tags

from orders.erasure import starting
from orders.models import Seller
from saga import Failed
from saga.flows import registered
from shop.models import Alert
from tests.admin.staff import send
from tests.shipping import warehouse
from tests.support.returns import make_return


def checkout(world, api, dispatched):
    return world.buy


def a_return(world, api, dispatched):
    order = dispatched()
    return lambda: make_return(order, 100).order


def label(world, api, dispatched):
    order = world.buy()
    Seller.objects.create(name="Acme", address=order.address)
    return lambda: warehouse.buy_label(world, api, order) and order


def erasure(world, api, dispatched):
    order = world.buy(payment_method="pm_declined")
    return lambda: starting.erase(order.email, actor="tests") and order


# Each prepares for its flow, and returns what starts it and gives the order.
PREPARE = {"checkout": checkout, "return": a_return, "label": label, "erasure": erasure}


def failing_at(flow, step):
    def fail(ids):
        return dict.fromkeys(ids, Failed("It is out of order."))

    broken = replace(step, do=fail, command=lambda saga: saga.id)
    return mock.patch.dict(flow.by_name, {step.name: broken})


@pytest.mark.parametrize("name", [name for name in registered() if name in PREPARE])
def test_a_failing_step_is_told_drawn_and_retried(world, api, ann, dispatched, name):
    flow, start = registered()[name], PREPARE[name](world, api, dispatched)
    step = flow.by_name["record_debt"] if name == "return" else flow.steps[0]
    with failing_at(flow, step):
        order = start()
        world.advance(40)
    saga = flow.model.objects.get(due_at__isnull=False)
    summary = f"1 {flow.noun} is failing at {step.name.replace('_', ' ')}"

    dashboard = ann.get("/admin/")
    assert summary in dashboard.text
    assert ann.listed(dashboard.context["failures"][0][1]) == [saga]
    assert Alert.objects.get(kind="outage").message == f"{summary}. It is out of order."

    page = ann.page(order).text
    drawing = page.partition('<li class="failing">')[2].partition("</li>")[0]
    assert "Failing It is out of order." in strip_tags(drawing)
    assert f'<td class="nowrap">{step.name}</td>' in page
    retry = f"/admin/orders/{flow.model._meta.model_name}/{saga.pk}/do/retry/"
    assert f'href="{retry}"' in page

    send(ann, retry, reason="Mended.")
    world.run()
    assert world.fresh(saga).phase == "done"
    assert "Mended." in ann.page(order).text or name == "erasure"  # which blanks what was typed
    assert "is failing" not in ann.get("/admin/").text


def test_that_covers_all_of_shops_own_flows(settings):
    assert len(PREPARE) == len(settings.SHOP_FLOWS)
