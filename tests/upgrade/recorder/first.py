"""Fills a shop with the code of 0.1.0."""

from stage import staged  # isort: skip  (it starts Django)

import scenes
from django.core.files.base import ContentFile
from shop.events.relay import relay
from shop.ids import new_id

from catalog.models import Product
from orders import recovery
from payments import gateway, news
from payments.models import Payment

BY_ANN = {"actor": "staff:ann", "reason": "The buyer asked."}


class FirstRelease:
    relay = staticmethod(relay)

    def add_photo(self, sku, name, content):
        product = Product.objects.get(sku=sku)
        product.image.save("replaced.jpg", ContentFile(content))
        product.image.save(name, ContentFile(content))

    def take_back(self, order, amount, *, units):
        restock = {order.customer: units}
        recovery.accept_return(order, key=new_id(), amount=amount, restock=restock, **BY_ANN)

    def take_over(self, order, *, paid):
        recovery.take_over_refund(order, **BY_ANN)
        if paid:
            recovery.record_refund(order, **BY_ANN)

    def dispute(self, order):
        """Its sandbox has no disputes, so this is the call that Stripe's would lead to."""
        reference = Payment.objects.get(pk=order.id).reference
        dispute = gateway.RemoteDispute(
            reference=reference.replace("sbx_", "sbx_dp_"), amount=order.total, message="Fraud."
        )
        news.record_aftermath(order.id, reference, [], [dispute])

    def refund_outside(self, order, key, amount):
        reference, sandbox = Payment.objects.get(pk=order.id).reference, gateway.named("sandbox")
        refund = sandbox.refund(reference, key=key, amount=amount)
        news.record_aftermath(order.id, reference, [refund], [])

    def leave_its_own_work(self, stage):
        """Refunds of returns, one not yet sent and one whose reply was never stored."""
        for name in ("refund-unanswered", "refund-unsent"):
            stage.ship(name)
            stage.expect(name, stock=[9, 0], refunded=2000)
        for name in ("refund-unanswered", "refund-unsent"):
            self.take_back(stage.order(name), 2000, units=1)
        stage.world.run()
        payment = Payment.objects.get(pk=stage.order("refund-unanswered").id)
        refund = payment.refunds.get(status="requested")
        gateway.named("sandbox").refund(payment.reference, key=refund.id, amount=refund.amount)


if __name__ == "__main__":
    with staged() as stage:
        scenes.play(stage, FirstRelease())
