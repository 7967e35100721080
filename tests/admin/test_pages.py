"""Every page of every context, over rows whose every text is markup."""

import pytest
from django.contrib import admin
from django.urls import reverse

from catalog.models import Image, Product, ProductGroup, ShippingMethod, TaxRate
from inventory import levels
from orders.cancelling import cancel
from promotions import points
from promotions.models import Coupon
from shipping import fulfilment
from shop.admin.base import ReadOnlyAdmin, ShopAdmin
from shop.models import Alert, ApiKey, Delivery
from tests.admin.staff import letters, login, send

MARKUP = "<script>alert(1)"


@pytest.fixture
def pages(world):
    """The admins that have rows, each with its rows."""
    world.add_product(MARKUP, name=MARKUP, price=1000, stock=5)
    group = ProductGroup.objects.create(handle=MARKUP, name=MARKUP)
    texts = {"name": MARKUP, "options": [[MARKUP, MARKUP]], "categories": [MARKUP]}
    Product.objects.create(sku="VARIANT", price=1, group=group, **texts)
    Image.objects.create(group=group, alt=MARKUP, source_url=MARKUP, error=MARKUP, state="failed")
    levels.adjust(MARKUP, 1, actor=MARKUP, reason=MARKUP)
    points.adjust(MARKUP, 100, actor=MARKUP, reason=MARKUP)
    Coupon.objects.create(code=MARKUP.upper(), amount_off=100)
    ShippingMethod.objects.create(code="post", name=MARKUP, price=500, countries=["US"])
    TaxRate.objects.create(country="US", region=MARKUP, percent=5)
    buyer = {"customer": MARKUP, "coupon": MARKUP, "address": {"name": MARKUP, "line2": MARKUP}}
    _, sent, cancelled = (world.buy({MARKUP: 1}, **buyer) for _ in range(3))
    fulfilment.dispatch(sent.id, tracking_number=MARKUP, actor=MARKUP)
    cancel(cancelled, actor=MARKUP)
    world.run()
    Alert.about("test", [MARKUP])
    ApiKey.objects.create_key(name=MARKUP)
    letters(1, subscriber=MARKUP)
    Delivery.objects.update(error=MARKUP, notes=MARKUP)
    return {
        page: rows
        for model, page in admin.site._registry.items()
        if isinstance(page, ShopAdmin) and model._meta.app_label != "orders"
        if (rows := list(model.objects.order_by("-pk")[:3]))
    }


@pytest.mark.parametrize("role", ["Operators", "Viewers"])
def test_every_page_opens_and_text_stays_text(pages, role):
    client, opened = login(role), 0
    for page, rows in pages.items():
        listing = client.get(page.url("changelist"))
        if role == "Viewers" and listing.status_code == 403:
            continue
        replies = [listing, client.get(page.url("changelist"), {"q": MARKUP})]
        for row in rows:
            replies.append(detail := client.get(page.url("change", row)))
            replies += [client.get(url, follow=True) for _, url in detail.context["buttons"]]
        for reply in replies:
            assert reply.status_code == 200, reply.request["PATH_INFO"]
            assert MARKUP not in reply.text.lower(), reply.request["PATH_INFO"]
        opened += 1
    assert opened >= 15


def test_a_message_keeps_text_as_text(world, operator):
    world.add_product(MARKUP, price=1, stock=0)
    url = reverse("admin:inventory_stock_adjust_any")
    page = operator.get(send(operator, url, sku=MARKUP, change=1, reason="Found").url)
    assert "&lt;script&gt;alert(1) was adjusted" in page.text


def test_not_even_a_superuser_edits_stock_money_or_shipments(pages):
    root = login(superuser=True)
    fixed = {page: rows[0] for page, rows in pages.items() if isinstance(page, ReadOnlyAdmin)}
    assert {"stock", "payment", "refund", "shipment", "account"} <= {
        p.opts.model_name for p in fixed
    }
    for page, row in fixed.items():
        for url in (page.url("add"), page.url("change", row), page.url("delete", row)):
            assert root.post(url, {"post": "yes"}).status_code == 403, url


def test_payments_show_their_own_currency_and_are_found_by_reference(world, operator, settings):
    order = world.buy({"MOUSE": 1}, address={"line1": "REFUSE"})
    world.buy({"CABLE": 1})
    settings.SHOP_CURRENCY = "JPY"
    refunds = operator.get("/admin/payments/refund/", {"q": order.id})
    assert "$650.00" in refunds.text
    reference = refunds.context["cl"].result_list[0].payment.reference
    payments = operator.get("/admin/payments/payment/", {"q": f" {reference} "})
    assert [payment.pk for payment in payments.context["cl"].result_list] == [order.id]
    assert "$650.00" in payments.text
