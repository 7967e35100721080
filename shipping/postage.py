"""The label saga's steps. A label has one reference at its carrier, and only that is ever bought.

The reference is stored before the purchase, and the purchase is counted before it is sent. Any
doubt is settled by reading the reference.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID, uuid5

from django.conf import settings

from saga import Answers, Done, Failed, Refused, Waiting, barrier, calls
from saga.outcomes import Outcome
from shipping import carriers
from shipping.carriers import CarrierError, CarrierRefusal, Consignment, Postage, Quote
from shipping.models import STANDING, Label, OutboxEvent, Shipment
from shop.db import bulk, clock
from shop.errors import describe
from shop.models import Alert

Status = Label.Status

SEND_WITHIN = timedelta(minutes=1)  # of being counted, or a purchase is not sent at all
SETTLED_AFTER = timedelta(minutes=10)  # a purchase that has not shown by then never will
VOID_AGAIN_FOR = timedelta(hours=1)  # carriers wrongly refuse to void a label that is very new

REVOKED = Refused("cancelled_on_request", "The label is no longer wanted.")


@dataclass(frozen=True, slots=True)
class Open:
    label_id: UUID
    grams: Mapping[str, int]  # of one unit, by SKU; 0 where the catalog has no weight


def open_label(commands: Sequence[Open]) -> Answers:
    grams = {command.label_id: command.grams for command in commands}
    labels = Label.objects.filter(pk__in=grams).select_related("shipment")
    answers: Answers = {}
    quotes = {}
    for label in labels:
        if label.status == Status.BUYING and not label.reference:
            quotes[label.pk] = partial(_open, label.carrier, _consignment(label, grams[label.pk]))
        else:
            answers[label.pk] = _so_far(label, f"{label.service} {label.price}")
    return answers | _exchange(quotes, _opened)


def buy_label(ids: Sequence[UUID]) -> Answers:
    answers: Answers = {}
    purchases = {}
    with _changing(ids) as labels:
        for label in labels:
            if label.status == Status.BUYING and not label.tracking_number:
                label.purchases_sent += 1
                label.last_sent_at = clock.now()
                purchases[label.pk] = partial(_buy, label)
            else:
                answers[label.pk] = _so_far(label, label.tracking_number)
    return answers | _exchange(purchases, _bought)


def store_label(ids: Sequence[UUID]) -> Answers:
    """Hands the label to the warehouse, unless it was revoked while it was being bought."""
    with _changing(ids) as labels:
        fresh = [label for label in labels if label.status == Status.BUYING]
        for label in fresh:
            label.status, label.detail = Status.READY, ""
        OutboxEvent.publish(label.event("bought", service=label.service) for label in fresh)
    return {label.pk: _so_far(label, "Ready to print.") for label in labels}


def void_label(ids: Sequence[UUID]) -> Answers:
    answers: Answers = {}
    voids = {}
    with _changing(ids) as labels:
        for label in labels:
            if label.status in STANDING:
                label.status = Status.VOIDING
                label.detail = label.detail or "The carrier did not sell it in time."
            if label.status != Status.VOIDING:
                answers[label.pk] = Done(f"The label is {label.status}.")
            elif label.purchases_sent:
                voids[label.pk] = partial(_void, label)
            else:
                answers[label.pk] = _close(label, Status.FAILED, "Nothing was bought.")
    return answers | _exchange(voids, _voided)


# The calls, which run in threads of their own


def _open(carrier: str, consignment: Consignment) -> Quote:
    return carriers.seller(carrier).open(consignment)


def _buy(label: Label) -> Postage:
    carrier = carriers.seller(label.carrier)
    if label.purchases_sent > 1 and (postage := carrier.read(label.reference)):
        return postage
    if _sent_longer_ago(label, SEND_WITHIN):
        raise CarrierError("The purchase waited too long for its turn.")
    return carrier.buy(label.reference, label.rate)


def _void(label: Label) -> Postage | bool:
    """What was bought or, if nothing was, whether that is final."""
    carrier, final = carriers.seller(label.carrier), _sent_longer_ago(label, SETTLED_AFTER)
    if not (postage := carrier.read(label.reference)):
        return final
    if not postage.voided:
        carrier.void(label.reference)
    return postage


# What each reply means


def _opened(label: Label, reply: Quote | CarrierRefusal) -> Outcome:
    if isinstance(reply, CarrierRefusal):
        return _refused(label, reply)
    if not label.reference:  # of two workers' quotes, only one is ever bought
        label.reference, label.rate = reply.reference, reply.rate
        label.service, label.price = reply.service, reply.price
    return _so_far(label, f"{label.service} {label.price}")


def _bought(label: Label, reply: Postage | CarrierRefusal) -> Outcome:
    if isinstance(reply, CarrierRefusal):
        label.purchases_sent -= 1
        return _refused(label, reply)
    label.tracking_number, label.url = reply.tracking_number, reply.url
    if label.status == Status.FAILED:
        _alert(label, "was bought after Shop had given up on it. Void it at the carrier.")
    return _so_far(label, label.tracking_number)


def _voided(label: Label, reply: Postage | bool | CarrierRefusal) -> Outcome:
    if label.status != Status.VOIDING:
        return Done(f"The label is {label.status}.")
    if isinstance(reply, CarrierRefusal):
        label.void_refused_at = label.void_refused_at or clock.now()
        if clock.now() < label.void_refused_at + VOID_AGAIN_FOR:
            return Waiting(f"The carrier will not void it yet. {reply}")
        _alert(label, f"could not be voided, so its postage is not refunded. {reply}")
        label.detail += " The carrier would not refund it."
        return _close(label, Status.VOIDED, f"The carrier would not refund it. {reply}")
    if isinstance(reply, Postage):
        label.tracking_number = reply.tracking_number
        return _close(label, Status.VOIDED, "Voided.")
    if reply:
        return _close(label, Status.FAILED, "Nothing was bought.")
    return Waiting("A purchase may still be on its way to the carrier.")


def _so_far(label: Label, detail: str) -> Outcome:
    wanted = label.status in (*STANDING, Status.USED)
    return Done(detail.strip()) if wanted else REVOKED


def _refused(label: Label, refusal: CarrierRefusal) -> Refused:
    label.detail = label.detail or str(refusal)
    return Refused("label_refused", str(refusal))


def _close(label: Label, status: Label.Status, detail: str) -> Done:
    label.status = status
    OutboxEvent.publish([label.event(status, reason=label.detail)])
    return Done(detail)


def _alert(label: Label, what: str) -> None:
    message = f"{label} ({label.reference}) of order {label.shipment.order_number} {what}"
    Alert.about("label", [message], event_ids=[uuid5(label.pk, label.status)])


def _sent_longer_ago(label: Label, interval: timedelta) -> bool:
    return bool(label.last_sent_at and label.last_sent_at + interval < clock.now())


def _consignment(label: Label, grams: Mapping[str, int]) -> Consignment:
    usual = settings.SHOP_DEFAULT_WEIGHT_GRAMS
    goods = sum((grams.get(sku) or usual) * units for sku, units in label.units.items())
    return Consignment(
        label_id=label.pk,
        order_number=label.shipment.order_number,
        address=label.shipment.address,
        method=label.shipment.method,
        items=label.items,
        grams=goods + settings.SHOP_BOX_GRAMS,
        box_cm=settings.SHOP_BOX_CM,
    )


def _exchange(
    to_make: Mapping[UUID, Callable[[], Any]], absorb: Callable[[Label, Any], Outcome]
) -> Answers:
    def outcome(label: Label, reply: Any) -> Outcome:
        if isinstance(reply, Exception) and not isinstance(reply, CarrierRefusal):
            return Failed(str(reply) if isinstance(reply, CarrierError) else describe(reply))
        return absorb(label, reply)

    def commit(replies: Mapping[UUID, Any]) -> dict[UUID, Outcome]:
        with _changing(replies) as labels:
            return {label.pk: outcome(label, replies[label.pk]) for label in labels}

    return calls.exchange(to_make, commit, provider="carrier")


@contextmanager
def _changing(ids: Iterable[UUID]) -> Iterator[list[Label]]:
    """A transaction that holds these labels' shipments, and saves the labels."""
    ids = list(ids)
    with barrier.locked(Shipment, {label.shipment_id for label in bulk.fetch(Label, ids)}):
        labels = bulk.fetch(Label, ids)
        yield labels
        bulk.update(labels, Label.changing)
