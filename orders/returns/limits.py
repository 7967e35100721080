"""What is left to return of an order. To act on it, read it under the order's lock."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.functional import cached_property

from orders import amounts
from orders.models import Order, Return, Status
from payments import contract as payments
from shipping import contract as shipping
from shop.errors import Conflict, Invalid, quoted
from shop.values import money


@dataclass(frozen=True, slots=True)
class Item:
    sku: str
    quantity: int
    restock: bool = False
    unsent: bool = False


def objection(order: Order) -> str:
    """Why it can have no return. Cancelling gives everything back, so the two never overlap."""
    if order.called_off or order.cancel_requested:
        return f"{order} is {'cancelled' if order.called_off else 'being cancelled'}."
    if order.status != Status.CONFIRMED:
        return f"{order} is not confirmed yet. Cancel it instead."
    return ""


class Limits:
    """Each context is asked once, and only if its answer is needed."""

    def __init__(self, order: Order, *, besides: Return | None = None) -> None:
        self.order = order
        stored = order.returns.order_by("number")
        self.returns = [r for r in stored if r.status != r.Status.REJECTED and r != besides]
        self.priced = [each for each in self.returns if each.status in Return.PRICED]

    @cached_property
    def sent(self) -> Counter[str]:
        """Units that have left, and that no return or request has claimed."""
        return self._dispatched - self._claimed(unsent=False)

    @cached_property
    def unsent(self) -> Counter[str]:
        return Counter(self.order.units) - self._dispatched - self._claimed(unsent=True)

    @cached_property
    def paid_for_shipping(self) -> int | None:
        """What was paid for it. None if it has been returned."""
        if any(each.shipping for each in self.priced):
            return None
        return sum(part.amount for part in amounts.parts(self.order).values() if not part.sku)

    @cached_property
    def payment(self) -> payments.Statement | None:
        return payments.statement(self.order.id) if self.order.total else None

    @cached_property
    def refundable(self) -> int:
        """A return from before 0.2.0 has no steps: its event tells payments, and leaves no debt."""
        if not self.payment:
            return 0
        sagas = {each.id: each.amount for each in self.priced if each.steps}
        return min(payments.refundable(self.order.id, sagas), self.unreturned)

    @property
    def unreturned(self) -> int:
        """Of its total."""
        return int(self.order.total - sum(each.amount for each in self.priced))

    @cached_property
    def last_day(self) -> date | None:
        """For a buyer's request. It counts from when the latest parcel arrived, or else left."""
        if not (settings.SHOP_RETURN_DAYS and self._dispatched):
            return None
        moments = [self.order.settled_at]
        if shipment := self._shipment:
            moments += [parcel.delivered_at or parcel.dispatched_at for parcel in shipment.parcels]
            moments.append(shipment.dispatched_at)
        latest = timezone.localdate(max(filter(None, moments)))
        return latest + timedelta(days=settings.SHOP_RETURN_DAYS)

    def require_units(self, items: Sequence[Item]) -> None:
        wanted, ordered = Counter[tuple[str, bool]](), self.order.units
        for index, item in enumerate(items):
            if item.sku not in ordered:
                why = f"{self.order} has no {quoted(item.sku)}."
                raise Invalid(why, field=f"items.{index}.sku")
            wanted[item.sku, item.unsent] += item.quantity
            left = self.unsent if item.unsent else self.sent
            if wanted[item.sku, item.unsent] > left[item.sku]:
                raise Conflict(self._too_many(item), field=f"items.{index}.quantity")

    def refund_for(self, worth: int, *, asked: int | None, unit: int) -> int:
        """By default their worth, or what earlier refunds have left of it."""
        most = self.refundable
        left = f"At most {money.plain(most, self.order.currency)} is left."
        if asked is None:
            if worth > most and self.payment and self.payment.balance.withdrawn:
                why = f"The buyer's bank has taken money back, so give an amount. {left}"
                raise Conflict(why, field="amount")
            return min(worth, most)
        if asked > most:
            raise Conflict(left, field="amount")
        if asked % unit and asked != most:
            step = money.plain(unit, self.order.currency)
            raise Invalid(f"The gateway refunds only multiples of {step}.", field="amount")
        return asked

    def _too_many(self, item: Item) -> str:
        sku, sent, unsent = item.sku, self.sent[item.sku], self.unsent[item.sku]
        if item.unsent:
            others = f" {sent} dispatched can come back." * bool(sent)
            return f"Only {unsent} of {sku} can be returned as unsent.{others}"
        asked = sum(r.units()[sku] for r in self.returns if r.status == r.Status.REQUESTED)
        others = f" {unsent} can be returned as unsent." * bool(unsent)
        others += f" The buyer has asked to return {asked}: decide that first." * bool(asked)
        return f"At most {sent} of {sku} can come back.{others}"

    def _claimed(self, *, unsent: bool) -> Counter[str]:
        return sum((each.units(unsent=unsent) for each in self.returns), Counter())

    @cached_property
    def _dispatched(self) -> Counter[str]:
        if not self.order.ships:
            return Counter(self.order.units)
        return Counter(self._shipment.sent if self._shipment else {})

    @cached_property
    def _shipment(self) -> shipping.Holding | None:
        return next(shipping.holdings([self.order.id]), None) if self.order.ships else None
