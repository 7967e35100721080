"""The buyers' bank, which sends refunds back and disputes payments."""

from functools import partial

from payments import contract as payments
from payments import gateway
from payments.gateway import DisputeState
from payments.sandbox import ledger
from payments.sandbox.models import SandboxPayment, SandboxRefund

COURSES = [
    "inquiry closed",
    "inquiry open won",
    "inquiry open lost",
    "open won",
    "open lost",
    "open lost won",
    "lost",
]


class Bank:
    """A part of `People`."""

    def review_a_refund(self):
        """It may send one back. Either way the shop is told, until the refund has ended."""
        if not (refunds := list(SandboxRefund.objects.select_related("payment").order_by("pk"))):
            return
        refund = self.dice.choice(refunds)
        reference = refund.payment.reference
        if self.chance(0.6):
            self.surprised.add(refund.payment.order_id)
            SandboxRefund.objects.filter(pk=refund.pk).update(state="failed")
        self.tell_the_shop(reference)

    def dispute(self, story):
        self.linger(3, 20, 120)
        paid = SandboxPayment.objects.filter(order_id=story.order.id, state="paid").first()
        if paid is None:
            return
        self.surprised.add(paid.order_id)
        amount = max(paid.amount // self.dice.choice([1, 1, 2, 5]), 1)
        for state in self.dice.choice(COURSES).split():
            ledger.dispute(paid.reference, amount, DisputeState(state))
            self.tell_the_shop(paid.reference)
            self.linger(1, 20, 90)

    def tell_the_shop(self, reference):
        refunds = partial(gateway.named("sandbox").refunds, reference)
        while True:
            ended = all(refund.state != "pending" for refund in self.persist(refunds))
            self.persist(partial(payments.report, "sandbox", reference))
            if ended:
                return
            self.linger(20)
