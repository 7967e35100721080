from types import SimpleNamespace

import pytest
from django.contrib.auth.models import Group, User

from catalog.contract import uploads
from catalog.models import Image, Product, ProductGroup, ShippingMethod, TaxRate
from orders.cancelling import cancel
from orders.erasure.starting import erase
from orders.models import Page
from promotions import points
from promotions.models import Coupon
from shipping import fulfilment, labels
from shop.models import Alert, WebhookEndpoint
from tests.admin.staff import letters, login
from tests.books.trading import add_seller
from tests.support.returns import ask_to_return


@pytest.fixture
def shop(world, api, settings):
    """A row of every kind, so that requests get past 404. No webhook is ever sent."""
    settings.SHOP_DEMO = settings.SHOP_WEBHOOKS_ALLOW_PRIVATE = True
    points.adjust("C001", 100, actor="tests", reason="Welcome")
    Coupon.objects.create(code="TEN", percent_off=10)
    ShippingMethod.objects.create(code="post", name="Post", price=500, countries=["US"])
    TaxRate.objects.create(country="US", region="TX", percent=5)
    add_seller()
    hats = ProductGroup.objects.create(handle="hats", name="Hat")
    Product.objects.create(sku="HAT", name="Hat", price=1, group=hats, categories=["Hats"])
    Image.objects.create(group=hats, name="hat.png", state="failed")
    cancelled, ready, sent = (world.buy({"CABLE": 1}, coupon="TEN") for _ in range(3))
    fulfilment.dispatch(sent.id, tracking_number="1Z", actor="tests")
    labelled = world.buy({"CABLE": 1})
    label, _ = labels.request_label(labelled.id, actor="tests")
    returning = world.buy({"CABLE": 2})
    fulfilment.dispatch(returning.id, tracking_number="2Z", actor="tests")
    ask_to_return(returning, {"CABLE": 1})
    cancel(cancelled, actor="tests")
    unpaid = world.buy({"CABLE": 1}, payment_method=None)
    Page.objects.create(slug="terms", kind="terms", title="Terms", body="Be nice.")
    erasure = erase("gone@example.com", actor="tests")
    Alert.about("test", ["Something happened."])
    letters(1)
    User.objects.create_user("spare")
    upload = uploads.add(b"sku,stock\n", kind="stock", name="a.csv", options={}, actor="tests")
    webhook = WebhookEndpoint.objects.create(url="http://127.0.0.1/hook", enabled=False)
    group = Group.objects.create(name="Spare")
    yield SimpleNamespace(
        erasure=erasure,
        labelled=labelled,
        label=label,
        ready=ready,
        returning=returning,
        sent=sent,
        unpaid=unpaid,
        upload=upload,
        webhook=webhook,
        group=group,
    )
    group.delete()  # groups are kept between tests


@pytest.fixture
def root(shop):
    return login(name="root", superuser=True)
