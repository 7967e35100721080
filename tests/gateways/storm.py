"""Orders through a bad network, with the double's ledger and ours compared at the end."""

import random
from collections import Counter
from dataclasses import dataclass, field

from orders.checkout import requests
from orders.models import Order
from payments import contract as payments
from tests.gateways.support import CHALLENGED, DECLINED, GOOD, post_webhook

DROPPED, LOST, DELAYED, BROKEN = 0.2, 0.2, 0.05, 0.02
METHODS = {GOOD: 60, "": 20, CHALLENGED: 10, DECLINED: 10}  # and how often each is used
TICK_SECONDS, ORDERS_A_TICK, MOST_TICKS = 10, 20, 2000


@dataclass
class Storm:
    world: object
    double: object
    seed: int
    faults: Counter = field(default_factory=Counter)  # how many requests met each, or None
    late: Counter = field(default_factory=Counter)  # requests that arrived after an undo, by name

    def run(self, size):
        """The faults go on until every order has settled. Then what was delayed arrives."""
        self.random = random.Random(self.seed)
        self.world.add_product("ITEM", price=1999, stock=3 * size)
        self.double.weather = self._weather
        self.double.plan("confirm", "delay")  # so that even a small storm has one
        for tick in range(MOST_TICKS):
            arrivals = min(ORDERS_A_TICK, size - tick * ORDERS_A_TICK)
            if arrivals <= 0 and not Order.objects.filter(due_at__isnull=False).exists():
                break
            self._tick(arrivals)
        self.faults = self.double.faults.copy()
        self.double.weather = lambda request: None
        for request in list(self.double.delayed):
            self._arrive(request)
        self.world.advance(3600, tick=600)

    def disagreements(self):
        held = {holding.order_id: holding for holding in payments.holdings()}
        for order in Order.objects.all():
            payment, theirs = held.get(order.id), self.double.kept(order.id)
            ours = (
                (payment.amount, payment.balance.refunded)
                if payment and payment.charged
                else (0, 0)
            )
            right = {"confirmed": [(order.total, 0)], "cancelled": [(0, 0), (order.total,) * 2]}
            if ours != theirs or theirs not in right.get(order.status, []) or order.needs_attention:
                yield f"{order} is {order.status}: we have {ours}, and Stripe {theirs}"
        yield from self.world.findings()

    def _weather(self, request):
        luck = self.random.random()
        delay = "delay" if request.address.startswith("POST") else None
        broken = self.random.choice(["500", "500 late"])
        for fault, share in [("drop", DROPPED), ("lose", LOST), (delay, DELAYED), (broken, BROKEN)]:
            if (luck := luck - share) < 0:
                return fault
        return None

    def _tick(self, arrivals):
        for method in self.random.choices([*METHODS], [*METHODS.values()], k=max(arrivals, 0)):
            self.world.place({"ITEM": self.random.randint(1, 3)}, payment_method=method)
        self.world.run()
        self._cancel_some(share=0.02 if arrivals > 0 else 0)
        for url in Order.objects.exclude(action_url="").values_list("action_url", flat=True):
            if self.random.random() < 0.2:
                self.double.account.pay(url.rpartition("/")[2], good=self.random.random() < 0.85)
        to_the_very_end = self._delayed_confirms()[:1]
        for request in list(self.double.delayed):
            if self.random.random() < 0.05 and request not in to_the_very_end:
                self._arrive(request)
        for body, signature in self.double.webhooks():
            for _ in range(self.random.randint(0, 2)):
                assert post_webhook(body, signature).status_code == 204
        self.world.advance(TICK_SECONDS, tick=TICK_SECONDS)

    def _cancel_some(self, share):
        """A few of the newest orders, and every one whose confirm is on its way."""
        newest = Order.objects.order_by("-number").values_list("id", flat=True)[:200]
        chosen = {id for id in newest if self.random.random() < share}
        chosen |= {payments.order_with_reference(*each.ids) for each in self._delayed_confirms()}
        requests.cancel(chosen, actor="storm")

    def _delayed_confirms(self):
        return [request for request in self.double.delayed if request.name == "confirm"]

    def _arrive(self, request):
        order_id = payments.order_with_reference(*request.ids or [""])
        if Order.objects.filter(id=order_id, status="cancelled").exists():
            self.late[request.name] += 1
        self.double.arrive(request)
