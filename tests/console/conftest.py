import pytest
from django.contrib.auth.models import Permission, User
from django.db import connections
from django.test import Client
from django.test.testcases import LiveServerThread
from django.urls import reverse

from shipping import contract as shipping
from tests.admin.staff import hidden
from tests.support.browser import new_context
from tests.support.receivers import Receiver


class Staff(Client):
    def page(self, order, **query):
        return self.get(reverse("admin:orders_order_change", args=[order.pk]), query)

    def buttons(self, order):
        return [title for title, _ in self.page(order).context["buttons"]]

    def do(self, operation, order, reason="Because.", **fields):
        return self.open(operation, order)(reason, **fields)

    def open(self, operation, order):
        """Open an operation's form. Calling the result sends that form, as often as you like."""
        url = reverse(f"admin:orders_order_{operation}", args=[order.pk])
        carried = hidden(self.get(url))
        return lambda reason="Because.", **fields: self.post(
            url, carried | {"reason": reason, **fields}
        )

    def listed(self, url="/admin/orders/order/", **query):
        reply = self.get(url, query) if query else self.get(url)
        return list(reply.context["cl"].result_list)


@pytest.fixture
def staff(world):
    def log_in(name, *codenames, **fields):
        user = User.objects.create_user(name, is_staff=True, **fields)
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        client = Staff()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return log_in


@pytest.fixture
def ann(staff):
    return staff("ann", is_superuser=True)


@pytest.fixture
def stuck(world):
    """An order whose refund has failed until it needs attention."""
    order = world.buy({"MOUSE": 1}, payment_method="pm_refund_fails", address={"line1": "REFUSE"})
    world.advance(600, tick=60)
    world.advance(600, tick=300)
    assert world.fresh(order).needs_attention
    return world.fresh(order)


@pytest.fixture
def dispatched(world):
    def buy_and_dispatch(items=None, **fields):
        order = world.buy(items or {"MOUSE": 2, "CABLE": 1}, **fields)
        shipping.dispatch(order.id, tracking_number="T1", actor="tests")
        world.run()
        return world.fresh(order)

    return buy_and_dispatch


@pytest.fixture
def demo(settings):
    settings.SHOP_DEMO = True


@pytest.fixture(scope="module")
def site(databases):
    server = LiveServerThread("127.0.0.1", lambda application: application)
    server.daemon = True
    server.start()
    server.is_ready.wait()
    yield f"http://127.0.0.1:{server.port}"
    server.terminate()
    connections.close_all()


@pytest.fixture(scope="module")
def window(chromium, site):
    context = new_context(chromium, base_url=site, locale="en-US")
    yield context
    context.close()


@pytest.fixture
def tab(window, site, staff):
    """A page of a logged-in superuser's."""
    session = staff("root", is_superuser=True).cookies["sessionid"].value
    window.clear_cookies()
    window.add_cookies([{"name": "sessionid", "value": session, "url": site}])
    yield window.new_page()
    for page in window.pages:
        page.close()


@pytest.fixture
def receiver(settings):
    settings.SHOP_WEBHOOKS_ALLOW_PRIVATE = True
    with Receiver() as receiver:
        yield receiver
