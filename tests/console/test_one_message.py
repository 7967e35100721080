"""A page says one true thing about money, and a confirmation says whose money it is."""

import re

from django.utils.html import strip_tags

from tests.support.returns import make_return


def test_every_banner_gives_the_same_debt(world, ann, dispatched):
    order = dispatched(payment_method="pm_refund_fails")
    for amount in (100, 250):
        make_return(world.fresh(order), amount)
        world.advance(600, tick=60)
    banners = re.findall(r'<p class="banner.*?</p>', ann.page(order).text, re.DOTALL)

    assert set(re.findall(r"\d+\.\d\d", " ".join(map(strip_tags, banners)))) == {"3.50"}


def test_cancelling_names_the_buyer_and_the_amount(world, ann):
    world.add_product("PEN", price=1234, stock=1)
    order = world.buy({"PEN": 1}, email="zoe@example.com")
    page = ann.get(f"/admin/orders/order/{order.pk}/do/cancel/").text

    assert "$12.34, placed by zoe@example.com" in page
