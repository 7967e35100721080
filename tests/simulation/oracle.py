"""The verdict on a shop at rest. It shares no code with the audit, and trusts no summary of ours.

Money is read from the provider's ledger, and what ought to be from what people did and were told.
Each complaint starts with its kind.
"""

from collections import Counter, defaultdict
from unittest import mock

from django.conf import settings

from inventory.models import Reservation, Stock
from orders.models import JournalEntry, Order, Return
from payments.bookkeeping import Book
from payments.models import Payment
from payments.sandbox.models import SandboxDispute, SandboxPayment, SandboxRefund
from promotions.models import Account, Coupon, PointsEntry
from shipping.models import Parcel, Shipment
from shop.events.outbox import outboxes
from shop.values import skus
from tests.simulation.bookkeeper import Bookkeeper
from tests.simulation.people import DO_NOT_SHIP, SWITCHED, UNDELIVERABLE, UNTRACKED
from tests.support.returns import refundable
from tests.support.traces import ON_INVOICES, traces

ORDER_FIELDS = ("id", "status", "reason_code", "due_at", "needs_attention", "delivery_status")


def watching_refunds(people, alarms):
    """Judges each refund as the shop starts it, or gives it to an operator to pay.

    A bank may be quicker than its events, so here only the disputes that are stored count.
    """
    add = Book.add

    def judge(book, amount, **fields):
        payment = book.payment
        refunds = amount + sum(r.amount for r in book.refunds if r.status != "failed")
        taken = sum(d.amount for d in book.disputes if d.status in ("open", "lost"))
        story = people.by_id.get(payment.pk)
        due = story.returned if story and payment.state != "undone" else payment.amount
        if fields.get("kind") != "outside" and refunds > min(due, payment.amount - taken):
            alarms.append(
                f"refund: {amount} makes {refunds} of {payment.amount}, with {due} due and "
                f"{taken} charged back (order {payment.pk})"
            )
        return add(book, amount, **fields)

    return mock.patch.object(Book, "add", judge)


class Oracle:
    def __init__(self, people, heard):
        self.people, self.heard = people, heard
        self.orders = {o.id: o for o in Order.objects.values_list(*ORDER_FIELDS, named=True)}
        self.parcels = dict(Shipment.objects.values_list("order_id", "status"))
        self.returns = dict(Return.objects.values_list("id", "status"))
        self.left_at = dict(Shipment.objects.values_list("order_id", "dispatched_at"))
        self.sent = defaultdict(list)
        for parcel in Parcel.objects.all():
            self.sent[parcel.shipment_id].append(parcel)
        self.paid, self.refunded, self.payable = Counter(), Counter(), set()
        stored = set(Payment.objects.values_list("reference", flat=True))
        for each in SandboxPayment.objects.all():
            self.paid[each.order_id] += each.amount * (each.state == "paid")
            # One that was opened and never stored or confirmed is out of everyone's reach.
            reachable = each.reference in stored or (each.method and each.state != "open")
            if reachable and each.state not in ("paid", "cancelled"):
                self.payable.add(each.order_id)
        refunds = SandboxRefund.objects.filter(state="succeeded")
        for id, amount in refunds.values_list("payment__order_id", "amount"):
            self.refunded[id] += amount
        lost = SandboxDispute.objects.filter(state="lost")
        self.lost = Counter(dict(lost.values_list("payment__order_id", "amount")))
        alerts = JournalEntry.objects.filter(action="attention", outcome="needed")
        self.alerts = set(alerts.values_list("saga_id", "detail"))
        self.events = defaultdict(list)
        for outbox in outboxes().values():
            for event in outbox.objects.values_list(
                "id", "order_id", "type", "occurred_at", named=True
            ):
                self.events[event.order_id].append(event)

    def complaints(self):
        known = [s for s in self.people.stories if s.order and s.order.id in self.orders]
        if not (len(known) == len(self.people.stories) == len(self.orders)):
            yield f"orders: {len(self.people.stories)} were placed, and {len(self.orders)} stored"
        for story in known:
            order = self.orders[story.order.id]
            for check in (self._ending, self._money, self._returns, self._parcel, self._events):
                yield from (f"{text} (order {order.id})" for text in check(story, order))
        sold = [story for story in known if self.orders[story.order.id].status == "confirmed"]
        yield from self._books(known)
        yield from self._stock(known)
        yield from self._coupons(sold)
        yield from self._points(sold)
        yield from self._erased([story.purchase for story in known if story.erased])

    def _erased(self, purchases):
        details = [detail for each in purchases for detail in (each.email, each.customer)]
        # SQLite's search index holds runs of three letters from the other buyers too.
        details = [detail for detail in details if len(detail) > 3]
        names = [each.address.name for each in purchases]
        if Account.objects.filter(pk__in=[each.customer for each in purchases]).exists():
            yield "erasure: a loyalty account still has its customer's id"
        if purchases and (left := traces(*details) | (traces(*names) - ON_INVOICES)):
            yield f"erasure: a buyer is still in {sorted(left)}"

    def _left(self, story):
        if not story.ships:
            return self.orders[story.order.id].status == "confirmed"
        return bool(self.left_at.get(story.order.id))

    def _packed(self, story):
        return skus.count(line for parcel in self.sent[story.order.id] for line in parcel.items)

    def _still_here(self, story):
        """Goods that do not ship leave with the first parcel."""
        here = self._unsent(story) - self._packed(story)
        return Counter(
            {s: n for s, n in here.items() if s not in DO_NOT_SHIP or not self._left(story)}
        )

    def _departures(self, story):
        """Its parcels, and before them any goods that were handed over without one."""
        times, first = (
            [p.dispatched_at for p in self.sent[story.order.id]],
            self.left_at.get(story.order.id),
        )
        return len(times) + bool(first and first not in times)

    def _made(self, story):
        return [each for each in story.returns if self.returns[each.id] == "completed"]

    def _refunds(self, story):
        return sum(each.amount for each in self._made(story))

    def _back(self, story, **flags):
        """Units by SKU, of the returns' items that have these flags."""
        units = Counter()
        for item in (item for each in self._made(story) for item in each.items):
            if all(getattr(item, flag) == value for flag, value in flags.items()):
                units[item.sku] += item.quantity
        return units

    def _unsent(self, story):
        """What the buyer still wanted, before any parcel."""
        return Counter(story.order.units) - self._back(story, unsent=True)

    def _returns(self, story, order):
        for each in story.returns:
            if self.returns[each.id] not in ("completed", "rejected"):
                yield f"unsettled: a return is {self.returns[each.id]}"
        if excess := self._back(story) - Counter(story.order.units):
            yield f"returns: {dict(excess)} more came back than were bought"
        if self._back(story, unsent=False) and not self._left(story):
            yield "returns: units came back that never left"
        if sum(each.points for each in self._made(story)) > story.order.points:
            yield "returns: more points came back than were spent"

    def _ending(self, story, order):
        purchase = story.purchase
        if len(story.ids) > 1:
            yield "orders: one key made two"
        if order.due_at or order.needs_attention or order.status not in ("confirmed", "cancelled"):
            yield f"unsettled: it is {order.status}"
        elif order.status == "confirmed":
            if story.told_cancelling and not (story.ships and self._left(story)):
                yield "request: it was asked to cancel, and its parcel is still here"
            if story.ships and purchase.address == UNDELIVERABLE:
                yield "request: it is confirmed, though the carrier refused it"
        elif not {
            "cancelled_on_request": story.asked_to_cancel,
            "out_of_stock": any(item.sku != UNTRACKED for item in purchase.items),
            "coupon_refused": purchase.coupon,
            "points_refused": purchase.points,
            "payment_declined": purchase.payment_method == "pm_declined",
            "shipping_refused": story.ships and purchase.address == UNDELIVERABLE,
        }.get(order.reason_code, True):
            yield f"request: it was cancelled as {order.reason_code}, for no cause"

    def _money(self, story, order):
        paid, lost = self.paid[order.id], self.lost[order.id]
        refunded = self.refunded[order.id] + story.paid_by_hand
        price, due = (
            (story.order.total, self._refunds(story))
            if order.status == "confirmed"
            else (paid, paid)
        )
        if paid != price or not due - lost <= refunded <= due + story.paid_anyway:
            yield (
                f"money: it is {order.status}, with {paid} paid, {refunded} refunded and "
                f"{lost} charged back, where {price} and {due} were due"
            )
        excess = max(refunded - due, refunded + lost - paid)
        alert = f"The buyer has been overpaid by {excess / 100:.2f} USD."
        if excess > 0 and (order.id, alert) not in self.alerts:
            yield f"excess: no operator was told that {excess} too much went back"
        if (offered := refundable(story.order)) > max(paid - refunded - lost, 0):
            yield f"refund: {offered} is on offer, with {refunded + lost} of {paid} gone back"
        if order.id in self.payable:
            yield f"money: it is {order.status}, and can still be paid"

    def _parcel(self, story, order):
        parcel = self.parcels.get(order.id)
        if not story.ships:
            allowed = (None,)
            if bool(order.delivery_status) != self._left(story):
                yield f"parcel: there is none, and it is {order.status} {order.delivery_status}"
        elif order.status != "confirmed":
            allowed = (None, "cancelled", "refused")
        else:
            gone = self._left(story) and not self._still_here(story)
            allowed = ("dispatched", "delivered") if gone else self._waiting(story)
            if bool(order.delivery_status) != self._left(story):
                yield f"parcel: it is {parcel}, and its order {order.delivery_status or 'waiting'}"
        if excess := self._packed(story) - self._unsent(story):
            yield f"parcel: {dict(excess)} left, and had been refunded or never bought"
        told = Counter(event.type for event in self.events[order.id])
        holds = [e.occurred_at for e in self.events[order.id] if e.type == "shipment.held"]
        held = told["shipment.held"] > told["shipment.released"]
        if held and any(each.dispatched_at > max(holds) for each in self.sent[order.id]):
            yield "parcel: it left while it was on hold"
        if parcel not in allowed:
            yield f"parcel: it is {parcel}, and its order {order.delivery_status or order.status}"

    def _waiting(self, story):
        if not self._unsent(story):
            return ("cancelled",)
        free = "partly_dispatched" if self._left(story) else "ready"
        if story.order.id not in self.people.surprised:
            return (free,)
        stays = self.lost[story.order.id] and not story.released
        return ("on_hold",) if stays else (free, "on_hold")

    def _events(self, story, order):
        events, cancelled = self.events[order.id], order.status == "cancelled"
        told = Counter(event.type for event in events)
        expected = {
            "order.created": 1,
            "order.confirmed": min(told["order.confirmed"], 1) if cancelled else 1,
            "order.cancelled": cancelled,
            "inventory.reserved": min(told["inventory.reserved"], 1) if cancelled else 1,
            "inventory.released": cancelled and told["inventory.reserved"],
            "payment.charged": self.paid[order.id] > 0,
            "order.dispatched": self._left(story),
            "order.returned": len(self._made(story)),
            "order.return_completed": len(self._made(story)),
            "shipment.dispatched": self._departures(story),
        }
        for type, times in expected.items():
            if told[type] != times:
                yield f"events: {type} was published {told[type]} times, not {times:d}"
        if cancelled and told["order.confirmed"] and not story.asked_to_cancel:
            yield "events: it was announced as confirmed, and then cancelled unasked"
        yield from (f"events: {e.type} never arrived" for e in events if e.id not in self.heard)

    def _books(self, stories):
        bookkeeper = Bookkeeper()
        yield from bookkeeper.gaps()
        for story in stories:
            id, stands = story.order.id, self.orders[story.order.id].status == "confirmed"
            found = bookkeeper.complaints(
                story.order,
                was_confirmed=any(event.type == "order.confirmed" for event in self.events[id]),
                sold=(story.order.total - self._refunds(story)) * stands,
                kept=self.paid[id] - self.refunded[id] - story.paid_by_hand - self.lost[id],
            )
            yield from (f"{text} (order {id})" for text in found)

    def _stock(self, stories):
        available, reserved = self.people.supplied.copy(), Counter()
        # Only a reservation knows on which side of a switch it fell. Its units must then add up.
        counted = dict(
            Reservation.objects.filter(counted__isnull=False).values_list("order_id", "counted")
        )
        for story in stories:
            restocked = self._back(story, restock=True, unsent=False)
            available.update({sku: n for sku, n in restocked.items() if sku != UNTRACKED})
            took_none = {UNTRACKED, *{SWITCHED}.difference(counted.get(story.order.id, [SWITCHED]))}
            sold = self.orders[story.order.id].status == "confirmed"
            kept = self._unsent(story) if sold else Counter()
            written_off = self._back(story, restock=False, unsent=True)
            for sku in story.order.units.keys() - took_none:
                available[sku] -= kept[sku] + written_off[sku]
                reserved[sku] += self._still_here(story)[sku] * sold
        for sku, *levels in Stock.objects.values_list("sku", "available", "reserved"):
            if available[sku] < 0:
                yield f"oversold: {-available[sku]} of {sku}"
            if levels != (due := [available[sku], reserved[sku]]):
                yield f"stock: {sku} has {levels} available and reserved, not {due}"

    def _coupons(self, sold):
        used = Counter(story.purchase.coupon for story in sold)
        for code, uses in Coupon.objects.values_list("code", "uses"):
            if not uses == used[code] <= self.people.coupons[code]:
                yield f"coupons: {code} counts {uses} uses, and {used[code]} orders have it"

    def _points(self, sold):
        due, revocable = self.people.granted.copy(), Counter()
        for story in sold:
            customer, total = story.purchase.customer, story.order.total
            back = self.refunded[story.order.id] + story.paid_by_hand + self.lost[story.order.id]
            most, earned = (
                amount * settings.SHOP_POINTS_PERCENT // 100 * self._left(story)
                for amount in (total, max(total - max(self._refunds(story), back), 0))
            )
            due[customer] += earned - story.order.points + sum(r.points for r in self._made(story))
            revocable[customer] += most - earned
        for story in self.people.stories:  # an erased buyer's account goes by another name
            if story.erased:
                alias = Order.objects.get(id=story.order.id).customer
                for counter in (due, revocable):
                    counter[alias] = counter[story.purchase.customer]
        running, forgiven = Counter(), Counter()  # only an empty account is let off
        for customer, points in PointsEntry.objects.order_by("pk").values_list(
            "customer", "points"
        ):
            running[customer] += points
            if not running[customer]:
                forgiven[customer] = revocable[customer]
        for customer, balance in Account.objects.values_list("customer", "balance"):
            if not max(due[customer], 0) <= balance <= due[customer] + forgiven[customer]:
                yield f"points: {customer} has {balance}, not {due[customer]}"
