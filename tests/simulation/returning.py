"""Buyers who send goods back, and the staff who refund them."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from uuid import UUID, uuid4

from orders.models import Return
from orders.returns import deciding, making
from orders.returns.limits import Item
from shop.errors import Rejected
from tests.simulation.staff import signed_by


@dataclass(eq=False)
class Asked:
    """One return, as its maker knows it. Until they are told, its amount may be the whole total."""

    items: tuple[Item, ...]
    amount: int
    points: int = 0
    id: UUID | None = None


class Returning:
    """A part of `People`."""

    def return_something(self, story, *, unsent=False):
        item = self.dice.choice(story.purchase.items)
        # Nobody can tell whether a SKU that is switched will be counted on arrival.
        restock = self.chance(0.7) and (unsent or item.sku != self.switched)
        items = (Item(item.sku, self.dice.randint(1, item.quantity), restock, unsent),)
        some = story.order.total // self.dice.randint(1, 6)
        match self.dice.choice(["paid", "paid", "amount", "goodwill", "request"]):
            case "request" if not unsent:
                self.ask_to_return(story, items, approve=self.chance(0.7))
            case "goodwill":
                self.take_back(story, making.Terms(amount=some))
            case kind:
                amount = some if kind == "amount" else None
                self.take_back(story, making.Terms(items=items, amount=amount))

    def think_again(self, story):
        """Around the time that the parcel leaves, or that the order is cancelled."""
        self.linger(10, 40)
        for _ in range(self.dice.randint(1, 2)):
            if self.chance(self.habits.cancelling):
                self.scheduler.spawn("buyer cancels", partial(self._cancel_soon, story))
            if self.chance(self.habits.shipping / 2):
                self.scheduler.spawn("warehouse", partial(self._dispatch_soon, story))
            self.linger(0.1, 1)
            self.return_something(story, unsent=True)

    def _cancel_soon(self, story):
        self.linger(0.1, 2)
        self.cancel(story)

    def _dispatch_soon(self, story):
        self.linger(0.1, 2)
        self.dispatch(story)

    def take_back(self, story, terms):
        form = {"key": str(uuid4())} | signed_by("support")
        confirmation = partial(making.make, story.order, terms, **form)
        story.returns.append(asked := Asked(terms.items, story.order.total))
        try:
            made, _ = self.persist(confirmation)
        except Rejected:
            story.returns.remove(asked)
        else:
            asked.id, asked.points = made.id, made.points
            asked.amount = made.amount if terms.amount is None else terms.amount
            self.send_again(confirmation)

    def ask_to_return(self, story, items, *, approve):
        wanted = [Item(item.sku, item.quantity) for item in items]
        ask = partial(making.request, story.order, wanted, reason="", key=str(uuid4()))
        try:
            request = self.persist(ask)
        except Rejected:
            return
        self.linger(0.1, 10)
        story.returns.append(asked := Asked(items, story.order.total, id=request.id))
        signed, terms = signed_by("support"), making.Terms(items=items)
        with suppress(Rejected):
            if approve:
                confirmation = partial(deciding.approve, request, terms, **signed)
                self.persist(confirmation)
                self.send_again(confirmation)
        with suppress(Rejected):
            self.persist(partial(deciding.reject, request, **signed))
        shown = self.persist(partial(Return.objects.get, pk=request.pk))
        asked.amount, asked.points = shown.amount * (shown.status != "rejected"), shown.points
