"""A new return: checked and priced under its order's lock, and stored once for each key."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from catalog import contract as catalog
from orders import return_steps
from orders.amounts import Valuation
from orders.models import JournalEntry, Order, OutboxEvent, Return
from orders.returning import requests
from orders.returns.limits import Item, Limits, objection
from payments import contract as payments
from saga import Refused
from shipping import contract as shipping
from shop.db import bulk, clock
from shop.db.connections import OUTAGES
from shop.db.locks import patient
from shop.errors import Conflict, Invalid, KeyReused


@dataclass(frozen=True, slots=True, kw_only=True)
class Terms:
    """What comes back. With only an amount, it is goodwill."""

    items: tuple[Item, ...] = ()
    shipping: bool = False
    amount: int | None = None  # by default, what was paid for the rest


def make(
    order: Order, terms: Terms, *, actor: str, reason: str = "", key: str = ""
) -> tuple[Return, bool]:
    """The return, and whether it is new. The same actor and key always get the same one."""

    def fill_in(draft: Return) -> None:
        draft.actor = actor
        price(draft, terms, Limits(draft.order))

    made, new = _once(order, terms, fill_in, actor=actor, reason=reason, key=key)
    if made.step == "withdraw_units" and not made.called_off:
        _withdraw_now(made)
    return made, new


def request(order: Order, items: Sequence[Item], *, reason: str, key: str) -> Return:
    """A buyer's. It holds its units until staff decide, and its amount is an estimate till then."""

    def fill_in(draft: Return) -> None:
        limits = Limits(draft.order)
        if not limits.last_day or limits.last_day < timezone.localdate(clock.now()):
            raise Conflict(_("The time to ask for a return has passed."), field="items")
        if not items:
            raise Invalid(_("Choose at least one item."), field="items")
        limits.require_units(items)
        draft.by_buyer, draft.status = True, Return.Status.REQUESTED
        draft.items = [asdict(item) for item in items]
        draft.amount = min(_valuation(draft, limits).worth, limits.unreturned)
        OutboxEvent.publish([return_steps.event(draft.order, draft, "return_requested")])

    terms, key = Terms(items=tuple(items)), f"{order.id}:{key}"
    return _once(order, terms, fill_in, actor="buyer", reason=reason, key=key)[0]


def price(each: Return, terms: Terms, limits: Limits) -> None:
    """Give it these terms, or raise what is wrong with them."""
    if not (terms.items or terms.shipping or terms.amount):
        raise Invalid("Give items, shipping or an amount to refund.", field="amount")
    limits.require_units(terms.items)
    _require_products(terms.items)
    if terms.shipping and limits.paid_for_shipping is None:
        raise Conflict("Shipping has been refunded already.", field="shipping")
    each.items, each.shipping = [asdict(item) for item in terms.items], terms.shipping
    value = _valuation(each, limits)
    unit = payments.rounding_unit(each.currency)
    each.amount = limits.refund_for(value.worth, asked=terms.amount, unit=unit)
    each.worth, each.shares = value.worth, value.shares(each.amount)
    exchanged = terms.amount == 0 and value.worth > 0  # no money goes back, so no points do
    each.points = 0 if exchanged else sum(value.points.values())
    if not (each.items or each.amount or each.points):
        raise Conflict("Nothing is left to refund for shipping.", field="shipping")


def note(each: Return, action: str, *, actor: str, reason: str) -> None:
    JournalEntry.objects.create(
        saga_id=each.id, action=action, outcome="done", detail=reason, actor=actor
    )


def _require_products(items: Sequence[Item]) -> None:
    restocked = {n: item.sku for n, item in enumerate(items) if item.restock and not item.unsent}
    gone = catalog.unknown_skus(list(restocked.values())) if restocked else set()
    for index, sku in restocked.items():
        if sku in gone:
            why = f"{sku} is no longer in the catalog. Add it again, or do not put it back on sale."
            raise Conflict(why, field=f"items.{index}.restock")


def _valuation(each: Return, limits: Limits) -> Valuation:
    unit = payments.rounding_unit(each.currency)
    return Valuation(limits.order, limits.priced, each.units(), shipping=each.shipping, unit=unit)


@patient
def _once(
    order: Order,
    terms: Terms,
    fill_in: Callable[[Return], None],
    *,
    actor: str,
    reason: str,
    key: str,
) -> tuple[Return, bool]:
    key = key and f"{actor}\n{key}"  # no key holds a line break
    asked = [order.id, terms.shipping, terms.amount, reason, *map(asdict, terms.items)]
    fingerprint = hashlib.sha256(repr(asked).encode()).hexdigest()
    try:
        with transaction.atomic(using="orders"):
            order = bulk.locked(order)
            if key and (earlier := Return.objects.exclude(key="").filter(key=key).first()):
                # An erasure removes the fingerprint, and a late repeat must still be answered.
                if earlier.order_id != order.id or earlier.fingerprint not in (fingerprint, ""):
                    raise KeyReused
                return earlier, False
            if why := objection(order):
                raise Conflict(why)
            draft = Return(
                order=order, currency=order.currency, note=reason, key=key, fingerprint=fingerprint
            )
            fill_in(draft)
            order.return_count += 1
            bulk.update([order], ["return_count"])
            note(draft, "request", actor=actor, reason=reason)
            return requests.start(draft), True
    except IntegrityError:  # at the same moment, for another order
        if key and Return.objects.filter(key=key).exists():
            raise KeyReused from None
        raise


def _withdraw_now(each: Return) -> None:
    """Ahead of the saga, which will find the same answer. So once the caller has heard yes, the
    units cannot be dispatched."""
    with suppress(*OUTAGES):
        answer = patient(shipping.withdraw_units)([return_steps.withdrawal(each)])[each.id]
        if isinstance(answer, Refused):
            rejected = {"status": Return.Status.REJECTED, "rejection": answer.detail}
            Return.objects.filter(pk=each.pk).update(**rejected)
            raise Conflict(answer.detail, field="items")
