"""A shop for a release to fill. This folder runs on that release's code, and on its test support.

Each order has a name, which is also its SKU, its customer and its buyer. It buys 2 of 10 units for
52.99, with a coupon, 5 of 100 points, shipping and tax.
"""

# ruff: noqa: E402  (models are imported once Django has started)
import json
import os
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import django

os.environ.update(
    DJANGO_SETTINGS_MODULE="shop.settings",
    SHOP_CHAINS_IN_FLIGHT="100",
    SHOP_DATABASE_POOL_SIZE="12",
    SHOP_WEBHOOKS_ALLOW_PRIVATE="true",
)
django.setup()

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.core.management import call_command
from django.test import Client
from django_celery_beat.schedulers import ModelEntry

from orders.models import Order
from shop.celery import app
from shop.models import ApiKey
from tests.support.receivers import Receiver
from tests.support.world import World, body

HOST = {"HTTP_HOST": "127.0.0.1:8000"}
STOCK = {"confirmed": [8, 2], "cancelled": [10, 0]}  # available and reserved


class Stage:
    def __init__(self, world, receiver):
        self.world, self.receiver = world, receiver
        _, key = ApiKey.objects.create_key(name="till", scope="manage")
        self.api = Client(HTTP_AUTHORIZATION=f"Api-Key {key}", **HOST)
        self.staff = Client(**HOST)
        ann = User.objects.create_user("ann", "ann@example.com", is_staff=True)
        ann.groups.add(Group.objects.get(name="Operators"))
        self.staff.force_login(ann, backend="django.contrib.auth.backends.ModelBackend")
        self.notes = {
            "key": key,
            "webhook_url": receiver.url,
            "cookies": {"ann": cookies(self.staff)},
            "orders": {},
            "repeatable": [],
        }

    def send(self, method, path, data=None, *, key=None):
        """A request with a key is noted, to be repeated after the upgrade."""
        headers = {"Idempotency-Key": key} if key else {}
        reply = self.api.generic(
            method, f"/api/{path}", json.dumps(data or {}), "application/json", headers=headers
        )
        assert reply.status_code < 300, (path, reply.content)
        if key:
            self.notes["repeatable"].append({"path": f"/api/{path}", "data": data, "key": key})
        return reply.json() if reply.content else None

    def sell(self, name):
        self.send("PUT", f"products/{name}/", {"name": f"The {name}", "price": "25.00"})
        self.send("PUT", f"stock/{name}/", {"on_hand": 10})

    def place(self, name, ends="confirmed", *, quantity=2, **fields):
        self.sell(name)
        gift = {"change": 100, "reason": "Welcome"}
        self.send("POST", f"points/{name}/adjustments/", gift, key=f"points-{name}")
        usual = {"email": f"{name}@example.com", "customer": name, "coupon": "TEN", "points": 5}
        placed = self.send("POST", "orders/", body({name: quantity}, **usual | fields), key=name)
        self.expect(name, id=placed["id"], status=ends, stock=STOCK[ends], points=100)
        if ends == "confirmed":
            self.expect(name, points=95)
        return self.order(name)

    def buy(self, name, ends="confirmed", **fields):
        self.place(name, ends, **fields)
        self.world.run()
        return self.order(name)

    def ship(self, name, **fields):
        self.dispatch(order := self.buy(name, **fields))
        self.world.run()
        return self.world.fresh(order)

    def dispatch(self, order):
        name = order.customer
        self.send("POST", f"shipments/{order.id}/dispatch/", {"tracking_number": f"T-{name}"})
        self.expect(name, stock=[8, 0], points=95 + order.total // 100)

    def cancel(self, order):
        self.send("POST", f"orders/{order.id}/cancel/")

    def order(self, name):
        return Order.objects.get(id=self.notes["orders"][name]["id"])

    def expect(self, name, **ending):
        """How it must end: `status`, `stock`, `points`, and what is `refunded` or paid `by_hand`.

        A cancelled order is refunded in full unless this says otherwise.
        """
        self.notes["orders"].setdefault(name, {}).update(ending)

    def stop_before(self, step, *, undoing=False, model=Order, relaying=False):
        """Run the newest saga up to this step, and lose its message."""
        queue = self.world.queue
        while queue:
            job = queue.popleft()
            if isinstance(job, dict) and step in job["args"]:
                saga = model.objects.latest("number")
                if str(saga.token) in job["args"] and saga.undoing == undoing:
                    queue.clear()
                    return
            elif not (relaying or isinstance(job, dict)) and "relay" in job.name:
                continue
            self.world.execute(job)
        assert step in ("confirm", "its events"), f"Nothing reached {step}."

    def note_what_is_shown(self):
        """The next release must show at least this."""
        paths = ["orders/summary/", "webhooks/", "coupons/", "shipping-methods/"]
        paths += ["products/?limit=250", "stock/?limit=250"]
        for name, noted in self.notes["orders"].items():
            id, order = noted["id"], self.order(name)
            paths += [f"{kind}/{id}/" for kind in ("orders", "payments", "shipments")]
            paths += [f"orders/{id}/timeline/", f"points/{name}/"]
            paths += [f"orders/{id}/invoices/"] * (order.status == "confirmed")
            if "erased" not in noted:
                noted["page"] = f"/orders/{id}/{order.secret}/"
        replies = {f"/api/{path}": self.api.get(f"/api/{path}") for path in paths}
        self.notes["shown"] = {p: r.json() for p, r in replies.items() if r.status_code == 200}


def cookies(client):
    return {name: cookie.value for name, cookie in client.cookies.items()}


@contextmanager
def staged():
    """What is left at the end is what a killed shop leaves."""
    settings.SHOP_DATABASE_CLOCK = False  # the world moves this process's clock
    call_command("migrate", verbosity=0)
    with World() as world, Receiver() as receiver, pages_run(world):
        world.clock.shift(-3600)
        for name, fields in app.conf.beat_schedule.items():
            ModelEntry.from_entry(name, app=app, **fields)
        yield (stage := Stage(world, receiver))
        stage.note_what_is_shown()
    Path("notes.json").write_text(json.dumps(stage.notes))


def pages_run(world):
    """While a page waits for its saga, the world runs."""
    clock = SimpleNamespace(seconds=0, monotonic=lambda: clock.seconds)

    def sleep(seconds):
        clock.seconds += seconds
        world.run()

    clock.sleep = sleep  # 0.1.0 sleeps, and later releases listen for hints
    hints = mock.Mock(**{"listen.return_value.wait": sleep})
    return mock.patch.multiple("orders.waiting", time=clock, hints=hints, create=True)
