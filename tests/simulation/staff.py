"""Operators, who know only what a page showed them, and may send it late or again."""

from contextlib import suppress
from functools import partial
from uuid import uuid4

from django.utils.functional import cached_property

from orders import attention, recovery
from orders.models import Order
from payments import contract as payments
from shipping import contract as shipping
from shipping import holds
from shop.db.connections import OUTAGES
from shop.delivery import dead_letters
from shop.errors import Rejected
from shop.models import Delivery
from tests.support.faults import Killed


def signed_by(actor):
    return {"actor": actor, "reason": "Simulated"}


class Staff:
    """A part of `People`."""

    @cached_property
    def recorded(self):
        """The confirmation of each story's latest refund by hand."""
        return {}

    def send_again(self, confirmation):
        """By a double click, or by Back much later."""

        def again():
            self.linger(0.1, 30, 120)
            with suppress(Rejected):
                self.persist(confirmation)

        if self.chance(self.habits.repeating):
            self.scheduler.spawn("operator sends again", again)

    def operate(self):
        dead_letters.replay(Delivery.objects.all(), **signed_by("operator"))
        for id in Order.objects.filter(needs_attention=True).values_list("id", flat=True):
            if id in self.by_id and self.in_hand[id] < 2:
                self.scheduler.spawn("operator", partial(self.attend_to, self.by_id[id]))

    def attend_to(self, story):
        id, signed = story.order.id, signed_by(f"operator {uuid4()}")
        self.in_hand[id] += 1
        try:
            payment = payments.statement(id)
            flags = [flag.cause for flag in attention.dismissable(story.order)]
            self.linger(0.1, 5)
            if flags:
                self.consider_the_parcel(story, signed)
                with suppress(Rejected):
                    attention.dismiss(story.order, flags, **signed)
            if not (payment and payment.balance.owed) or self.chance(0.3):
                recovery.retry([id], **signed)
            elif not payment.taken_over:
                self.refund_by_hand(story, payment.balance.owed, signed)
            elif self.chance(self.habits.repeating / 2):  # without asking the colleague
                with suppress(Rejected):
                    recovery.hand_back_refund(story.order, payment.taken_over.id, **signed)
        finally:
            self.in_hand[id] -= 1

    def consider_the_parcel(self, story, signed):
        if self.chance(0.3):
            seen = [hold.pk for hold in holds.standing(story.order.id)]
            story.released = True
            self.linger(0.1, 5)
            with suppress(Rejected):
                shipping.release(story.order.id, seen=seen, **signed)

    def refund_by_hand(self, story, shown, signed):
        def mine():
            refunds = payments.statement(story.order.id).refunds
            ours = (r for r in refunds if (r.kind, r.actor) == ("by_hand", signed["actor"]))
            return next(ours, None)

        with suppress(Rejected, Killed, *OUTAGES):
            recovery.take_over_refund(story.order, amount=shown, **signed)
        if not (refund := self.persist(mine)):
            return
        if earlier := self.recorded.get(story.key):  # the worst moment for it to come again
            self.send_again(earlier)
        self.linger(2, 40)
        pays = self.chance(0.8)
        finish = recovery.record_refund if pays else recovery.hand_back_refund
        confirmation = partial(finish, story.order, refund.id, **signed)
        story.paid_by_hand += shown * pays
        with suppress(Rejected):
            self.persist(confirmation)
        if pays and self.persist(mine).status == "failed":  # a colleague has handed it back
            story.paid_anyway += shown
            with suppress(Rejected):
                self.persist(partial(confirmation, handed_back=True))
        if pays:
            self.recorded[story.key] = confirmation
        self.send_again(confirmation)
