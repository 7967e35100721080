"""Each of these removes one guard from the product, for as long as its context lasts."""

from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import replace
from unittest import mock
from uuid import uuid4

from django.db import connections

from orders import return_steps
from orders.invoices import crediting
from orders.models import Order
from orders.returns import making
from payments import charging
from payments import contract as payments
from payments.balance import Balance
from payments.models import Dispute
from payments.sandbox.gateway import SandboxGateway
from saga import barrier
from saga.outcomes import Done
from saga.rules import Rules
from saga.runner import Runner
from shipping import contract as shipping
from shipping import fulfilment, holds, postage, revoking, withdrawals
from shop.db import bulk
from shop.errors import Rejected
from shop.events.inbox import Inbox


def no_barrier():
    """A do that is repeated does its work again."""

    def do(drafts, work):
        with barrier.entered(drafts) as rows:
            if again := [row for row in rows if row.state in ("open", "done")]:
                work(again)
        return {row.pk: row.answer() for row in rows}

    return mock.patch.object(barrier, "do", do)


def no_tombstone():
    """An undo that finds nothing leaves nothing."""
    real = barrier.undo

    def undo(model, order_ids, work, *, detail):
        known = [row.pk for row in bulk.fetch(model, order_ids)]
        answers = real(model, known, work, detail=detail) if known else {}
        return dict.fromkeys(order_ids, Done()) | answers

    return mock.patch.object(barrier, "undo", undo)


def no_payment_tombstone():
    """A payment that was opened during its undo is stored and confirmed all the same."""
    real = charging._absorb

    def absorb(payment, reply, events):
        if payment.state == "undone" and not payment.reference:
            payment.state = "open"
        return real(payment, reply, events)

    return mock.patch.object(charging, "_absorb", absorb)


def no_cancellation_guard():
    """A confirmed order compensates without waiting to hear that its parcel has not left."""

    def start_cancelling(rules, saga):
        rules.start_compensation(saga, None)

    return mock.patch.object(Rules, "_start_cancelling", start_cancelling)


def no_fencing_token():
    """A worker records its answers though its claim has passed to another."""
    real = Runner._record

    def record(runner, token, step, answers, *, last):
        Order.objects.filter(id__in=answers, step=step).update(token=token)
        return real(runner, token, step, answers, last=last)

    return mock.patch.object(Runner, "_record", record)


@contextmanager
def no_stock_condition():
    """Nothing checks that the units are there: neither the code nor the database's constraint."""
    with connections["inventory"].cursor() as cursor:
        cursor.execute("PRAGMA ignore_check_constraints = ON")
        try:
            with mock.patch("inventory.reservations._shortage", return_value=""):
                yield
        finally:
            cursor.execute("PRAGMA ignore_check_constraints = OFF")


def no_inbox():
    """An event that is delivered again is applied again."""
    return mock.patch.object(Inbox, "admit", classmethod(lambda cls, events: events))


def no_provider_idempotency():
    """The provider makes a new refund for a key that it has seen."""
    real = SandboxGateway.refund

    def refund(gateway, reference, *, key, amount):
        return replace(real(gateway, reference, key=uuid4(), amount=amount), key=key)

    return mock.patch.object(SandboxGateway, "refund", refund)


def no_disputes_in_the_balance():
    """What a bank has withdrawn does not count as money that the buyer has had back."""
    return mock.patch.object(Dispute, "withdrawn", 0)


def no_overpayment_alert():
    return mock.patch.object(Balance, "overpaid", 0)


def no_holds():
    return mock.patch.object(holds, "apply")


def no_pinned_refund():
    """A record marks whichever refund is taken over now, and not the one that its page showed."""
    real = payments.record

    def record(order_id, refund_id, **fields):
        current = payments.statement(order_id).taken_over
        return real(order_id, current.id if current else refund_id, **fields)

    return mock.patch.object(payments, "record", record)


def no_key_on_returns():
    """A return that is sent again counts as another."""
    real = making.make
    return mock.patch.object(
        making, "make", lambda order, terms, **form: real(order, terms, **form | {"key": ""})
    )


def no_wait_for_returns():
    """A cancellation gives everything back, though a return is about to give back its part."""
    return mock.patch.object(return_steps, "RETURNS_FIRST", Done())


def no_check_on_the_order():
    """A return is made of an order that is cancelled, or about to be."""
    return mock.patch.object(making, "objection", return_value="")


def no_withdrawal():
    """Units that were refunded stay on the shipment."""
    return mock.patch.object(withdrawals, "_reduce")


def no_limit_on_units():
    return mock.patch.object(making.Limits, "require_units")


def no_mark_on_the_event():
    """Payments and inventory take a saga's event for one that they must act on."""
    real = return_steps.event

    def event(order, each, what, **data):
        made = real(order, each, what, **data)
        if what == "returned":
            del made.data["return_id"]
        return made

    return mock.patch.object(return_steps, "event", event)


def no_returns_in_points():
    """Points are earned, and given back on cancellation, as if nothing had been returned."""
    return mock.patch("promotions.points.settlements_of", side_effect=lambda _: defaultdict(list))


def no_disputes_in_points():
    """Points stay earned on money that a bank has taken back."""
    return mock.patch("promotions.reversals.follow")


def no_single_reference():
    """After a purchase that went unanswered, the label is opened afresh and bought again."""
    real = postage._buy

    def buy(label):
        if label.purchases_sent > 1:
            stored = type(label).objects.get(pk=label.pk)
            label.reference = postage._open(
                label.carrier, postage._consignment(stored, {})
            ).reference
        return real(label)

    return mock.patch.object(postage, "_buy", buy)


def no_count_of_purchases():
    """A purchase whose reply was lost is taken not to have happened, and is not voided."""
    real = postage._void
    return mock.patch.object(
        postage, "_void", lambda label: real(label) if label.tracking_number else True
    )


def no_key_on_labels():
    real = shipping.request_label
    return mock.patch.object(
        shipping, "request_label", lambda id, **form: real(id, **form | {"key": ""})
    )


def no_revoking():
    """A label outlives its order, its units and its address."""
    return mock.patch.object(revoking, "revoke")


def no_check_of_the_label():
    """A parcel may leave with a label that has been revoked."""
    real = fulfilment._label_for

    def label_for(shipment, *args):
        with suppress(Rejected):
            return real(shipment, *args)

    return mock.patch.object(fulfilment, "_label_for", label_for)


def no_pinned_address():
    """A parcel leaves with whatever address its page showed."""
    real = shipping.dispatch
    return mock.patch.object(
        shipping, "dispatch", lambda id, **form: real(id, **form | {"to": None})
    )


def no_repeat_of_a_tracking_number():
    """A dispatch that is sent again makes another parcel."""
    return mock.patch.object(fulfilment, "tracked_as", return_value=None)


def no_lines_in_the_event():
    """The first parcel consumes all of its order's stock."""
    return mock.patch("inventory.subscribers._leaving", return_value=None)


def no_memory_of_credit_notes():
    """A return is credited each time that its order is looked at."""
    missing = crediting.Account.missing

    def forgetting(account, *facts):
        account.notes = []
        for note in missing(account, *facts):
            note.return_id = None
            yield note

    return mock.patch.object(crediting.Account, "missing", forgetting)
