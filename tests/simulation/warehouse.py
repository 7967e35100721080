"""Packers, who send orders in parts and buy labels, and the carrier that sells them."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from uuid import uuid4

from orders.delivery import correct_address
from orders.models import Order
from shipping import contract as shipping
from shipping.models import Label, Parcel, Shipment
from shipping.sandbox.carrier import SandboxCarrier
from shipping.sandbox.models import SandboxLabel
from shop.errors import Rejected
from shop.values import addresses, skus


class Carrier:
    """The sandbox, behind the simulation's network. It remembers what each label has on it."""

    def __init__(self, scheduler):
        self.scheduler, self.real, self.consignments = scheduler, SandboxCarrier(), {}
        self.objection = self.real.objection
        for name in ("buy", "read", "void"):
            setattr(self, name, partial(self._call, name))

    def open(self, consignment):
        quote = self._call("open", consignment)
        self.consignments[quote.reference] = consignment
        return quote

    def _call(self, name, *args):
        self.scheduler.faults.before_call(f"{name} label")
        reply = getattr(self.real, name)(*args)
        self.scheduler.faults.after_call(f"{name} label")
        return reply


class Packing:
    """A part of `People`."""

    def pack_in_parts(self, story):
        if self.chance(0.4):
            self.scheduler.spawn("support", partial(self.move_sometime, story))
        for _ in range(self.dice.randint(1, 3)):
            item = self.dice.choice(story.purchase.items)
            units = {item.sku: self.dice.randint(1, item.quantity)} if self.chance(0.7) else None
            if self.chance(0.4):
                self.send_part(story, units)
            elif label := self.ask_for_label(story, units):
                self.scheduler.spawn("packer", partial(self.use_label, story, label))
            self.linger(0.1, 5, 20)

    def send_part(self, story, units):
        """With postage from elsewhere, for the address that the page showed."""
        shown = self.persist(partial(shipping.addresses, [story.order.id])).get(story.order.id)
        self.linger(0.1, 10)
        number = f"T-{uuid4()}"
        story.addressed[number] = shown
        self._send(story, tracking_number=number, units=units, to=shown)

    def ask_for_label(self, story, units=None):
        form = {"actor": "packer", "key": str(uuid4()), "units": units}
        confirmation = partial(shipping.request_label, story.order.id, **form)
        story.labels_wanted += 1
        with suppress(Rejected):
            label, _ = self.persist(confirmation)
            self.send_again(confirmation)
            return label

    def use_label(self, story, id):
        """Once it is printed, nothing tells the packer that it has been withdrawn."""
        for _ in range(4):
            self.linger(10, 30)
            if (label := self.persist(partial(Label.objects.get, pk=id))).status == "ready":
                break
        if label.status == "ready" and self.chance(0.8):
            if self.chance(0.2):
                self.move(story)
            self.linger(0.1, 10, 40)
            self._send(story, tracking_number=label.tracking_number)
        elif self.chance(0.7):
            with suppress(Rejected):
                self.persist(partial(shipping.revoke_label, story.order.id, id, actor="packer"))

    def move_sometime(self, story):
        self.linger(1, 10, 40)
        self.move(story)

    def move(self, story):
        address = replace(story.purchase.address, line2="Back door")
        with suppress(Rejected):
            self.persist(partial(correct_address, story.order, address, actor="support"))
            story.moved_to = asdict(address)

    def _send(self, story, **form):
        confirmation = partial(shipping.dispatch, story.order.id, actor="packer", **form)
        with suppress(Rejected):
            self.persist(confirmation)
            self.send_again(confirmation)


def shows(order, address):
    return order.address == (addresses.place_only(address) if order.erased_at else address)


def complaints(people, carrier):
    """Postage is read from the carrier's ledger, and addresses from what was on each parcel."""
    orders = {each.id: each for each in Order.objects.all()}
    shipments = {each.pk: each for each in Shipment.objects.exclude(state="open")}
    parcels = {each.tracking_number: each for each in Parcel.objects.exclude(tracking_number="T1")}
    labels = {each.pk: each for each in Label.objects.all()}
    on_parcels = {n: to for story in people.stories for n, to in story.addressed.items()}
    sold, bought, unused = list(SandboxLabel.objects.exclude(state="quoted")), Counter(), {}
    for postage in sold:
        label, consignment = labels[postage.label_id], carrier.consignments[str(postage.pk)]
        order, number = orders[label.shipment_id], postage.tracking_number
        on_parcels[number] = consignment.address
        bought[order.id] += 1
        if number in parcels and postage.state == "voided":
            yield f"postage: a parcel left with a label that is void (order {order.id})"
        if number not in parcels and postage.state == "bought":
            unused.setdefault(order.id, []).extend(consignment.items)
            wanted = order.status == "confirmed" and consignment.address == order.address
            if not wanted or (label.status, label.tracking_number) != ("ready", number):
                yield f"postage: a label that nobody can use was not voided (order {order.id})"
    for id, lines in unused.items():
        if skus.count(lines) - shipments[id].to_pack:
            yield f"postage: labels for units that are gone were not voided (order {id})"
    for id, times in Counter(postage.label_id for postage in sold).items():
        if times > 1:
            yield f"postage: one label was bought {times} times (order {labels[id].shipment_id})"
    for (id, number), times in Counter(
        Parcel.objects.values_list("shipment", "tracking_number")
    ).items():
        if times > 1:
            yield f"parcel: {number} was sent {times} times (order {id})"
    for number, parcel in parcels.items():
        if not shows(orders[parcel.shipment_id], on_parcels[number]):
            yield f"address: a parcel left for the old one (order {parcel.shipment_id})"
    for id, story in people.by_id.items():
        if bought[id] > story.labels_wanted:
            yield f"postage: {bought[id]} were bought, {story.labels_wanted} wanted (order {id})"
        known = [story.moved_to, id in shipments and shipments[id].address]
        if id in orders and any(each and not shows(orders[id], each) for each in known):
            yield f"address: the order does not show the one that was accepted (order {id})"
