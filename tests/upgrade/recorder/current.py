"""Fills a shop with this code."""

from stage import staged  # isort: skip  (it starts Django)

import scenes
from django.db import transaction

from catalog import image_files, images
from catalog.models import Image, Product
from orders import erasing, labels, recovery, returning
from orders.models import Erasure, LabelPurchase, Return
from payments import contract as payments
from payments import gateway, gateway_events
from payments.models import Payment
from payments.sandbox import ledger
from shop.delivery.relay import relay
from tests.support.returns import ask_to_return
from tests.support.world import body

BY_ANN = {"actor": "staff:ann", "reason": "The buyer asked."}


class ThisRelease:
    relay = staticmethod(relay)

    def __init__(self, stage):
        self.stage = stage

    def add_photo(self, sku, name, content):
        image = Image(product=Product.objects.get(sku=sku))
        with transaction.atomic(using="catalog"):
            images.replace_with_files(image, name, image_files.render(content)[1])
            image.save()

    def take_back(self, order, amount, *, units, unsent=False):
        item = {"sku": order.customer, "quantity": units, "restock": True, "unsent": unsent}
        terms = {"items": [item] * bool(units), "amount": f"{amount / 100:.2f}", "reason": "Asked"}
        self.stage.send("POST", f"orders/{order.id}/returns/", terms, key=f"{order.id}-{amount}")
        # A unit's share of the 5 spent comes back, and what the money earned is revoked.
        points = self.stage.notes["orders"][order.customer]["points"]
        self.stage.expect(order.customer, points=points + 3 * units - amount // 100 * (not unsent))

    def take_over(self, order, *, paid):
        owed = payments.statement(order.id).balance.owed
        refund_id = recovery.take_over_refund(order, amount=owed, **BY_ANN)
        if paid:
            recovery.record_refund(order, refund_id, **BY_ANN)

    def dispute(self, order):
        payment = Payment.objects.get(pk=order.id)
        ledger.dispute(payment.reference, order.total, gateway.DisputeState.OPEN)
        gateway_events.refresh(payment)

    def refund_outside(self, order, key, amount):
        payment = Payment.objects.get(pk=order.id)
        ledger.refund(payment.reference, key, amount)
        gateway_events.refresh(payment)

    def leave_its_own_work(self, stage):
        seller = {"name": "Lamps Ltd", "address": body()["address"], "tax_id": "12-3456789"}
        stage.send("PUT", "seller/", seller)
        self.send_a_part(stage)
        self.ask_for_a_return(stage)
        returns = {step: f"return-at-{step}" for step in names(returning, without="await_approval")}
        bought = {step: f"label-at-{step}" for step in names(labels)}
        erased = {step: f"erasure-at-{step}" for step in names(erasing)}
        for name in (*returns.values(), *bought.values(), "labelled"):
            stage.buy(name)
        for name in erased.values():
            stage.send("POST", f"shipments/{stage.ship(name).id}/deliver/")
        self.buy_a_label("labelled")
        stage.world.run()
        for step, name in bought.items():
            self.buy_a_label(name)
            stage.stop_before(step, model=LabelPurchase, relaying=True)
        for step, name in returns.items():
            self.take_back(stage.order(name), 2000, units=1, unsent=True)
            stage.expect(name, stock=[9, 1], refunded=2000)
            stage.stop_before(step, model=Return)
        for step, name in erased.items():
            stage.send("POST", "erasures/", {"email": f"{name}@example.com"})
            stage.expect(name, erased=True, points=0)
            stage.stop_before(step, model=Erasure)
        kept = [sent for sent in stage.notes["repeatable"] if "erasure-at" not in sent["key"]]
        stage.notes["repeatable"] = kept  # a buyer's keys go with them

    def send_a_part(self, stage):
        parcel = {"tracking_number": "T-1", "items": [{"sku": "partly-sent", "quantity": 1}]}
        stage.send("POST", f"shipments/{stage.buy('partly-sent').id}/dispatch/", parcel)
        stage.expect("partly-sent", stock=[8, 1], points=147)

    def ask_for_a_return(self, stage):
        ask_to_return(stage.ship("return-requested"), {"return-requested": 1})

    def buy_a_label(self, name):
        self.stage.send("POST", f"shipments/{self.stage.order(name).id}/labels/", key=f"L-{name}")
        self.stage.expect(name, labels=["ready"])


def names(flow, *, without=""):
    return [step.name for step in flow.STEPS if step.name != without]


if __name__ == "__main__":
    with staged() as stage:
        scenes.play(stage, ThisRelease(stage))
        for disputed in Payment.objects.filter(withdrawn__gt=0):
            gateway_events.report("sandbox", disputed.reference)
