"""The promise, checked from outside: against what callers were told, and the gateway's ledger."""

from collections import Counter, defaultdict
from decimal import Decimal

from tests.chaos.clients import COUPON_OFF, PRICES

# What the carrier must have sold for a label of each status, and the shipments that one fits.
SOLD = {"ready": ["bought"], "used": ["bought"], "voided": ["voided"], "failed": []}
FITTING = {("ready", "ready"), ("used", "dispatched")}


def violations(evidence):
    heard = defaultdict(Counter)
    for order_id, event_type in evidence.received.values():
        heard[order_id][event_type] += 1
    found, accepted = [], []
    for buyer in evidence.buyers:
        if not buyer.told or buyer.order_id not in evidence.orders:
            found.append(f"{buyer.key}: its order is lost")
            continue
        accepted.append(buyer)
        faults = [
            *_outcome(buyer, evidence),
            *_money(buyer, evidence),
            *_return(buyer, evidence),
            *_label(buyer, evidence),
            *_erasure(buyer, evidence),
            *_events(buyer, evidence, heard[buyer.order_id]),
        ]
        found += [f"Order {buyer.order_id} {fault}" for fault in faults]
    known = {buyer.order_id for buyer in accepted}
    strays = (evidence.orders.keys() | evidence.charges.keys()) - known
    found += [f"Order {id} exists or was charged, but no caller was told of it" for id in strays]
    found += [f"Event {id} never arrived" for id in evidence.published - evidence.received.keys()]
    found += [
        f"Event {id} was never stored" for id in evidence.received.keys() - evidence.published
    ]
    return [*found, *_stock(accepted, evidence), *_coupon(accepted, evidence)]


def _outcome(buyer, evidence):
    _, status, reason = evidence.orders[buyer.order_id]
    shipment = evidence.shipments.get(buyer.order_id)
    told = {reply["status"] for reply in buyer.told}
    if len({reply["id"] for reply in buyer.told}) > 1:
        yield "shares its key with another"
    if buyer.answers.get("dispatch") == 200 and shipment != "dispatched":
        yield f"was dispatched, but its shipment is {shipment}"
    if status == "confirmed":
        if told & {"compensating", "cancelled"}:
            yield "is confirmed, but its caller was told otherwise"
        if "cancel" in buyer.answers and shipment != "dispatched":
            yield "is confirmed, though it was cancelled before it left"
        emptied = not _units(buyer) - _returned(buyer, evidence) and shipment == "cancelled"
        if shipment not in ("ready", "dispatched") and not emptied:
            yield f"is confirmed, but its shipment is {shipment}"
    elif status == "cancelled":
        if "confirmed" in told and "cancel" not in buyer.answers:
            yield "is cancelled, but its caller was told that it was confirmed"
        if reason == "service_unavailable" and not buyer.touched:
            yield "is cancelled, though no fault touched it"
        elif reason not in _good_reasons(buyer):
            yield f"is cancelled as {reason}, for no fault of its own"
        if shipment not in (None, "cancelled", "refused"):
            yield f"is cancelled, but its shipment is {shipment}"
    else:
        yield f"is still {status}"


def _good_reasons(buyer):
    reasons = {
        "service_unavailable": buyer.touched,
        "payment_declined": buyer.body["payment_method"] == "pm_declined",
        "shipping_refused": buyer.body["address"]["line1"] == "REFUSE",
        "out_of_stock": "RARE" in _units(buyer),
        "coupon_refused": "coupon" in buyer.body,
        "cancelled_on_request": buyer.answers.get("cancel") == 202,
    }
    return {reason for reason, holds in reasons.items() if holds}


def _money(buyer, evidence):
    price = sum(Decimal(PRICES[sku]) * units for sku, units in _units(buyer).items())
    price -= Decimal(COUPON_OFF) if "coupon" in buyer.body else 0
    if any(Decimal(reply["total"]) != price for reply in buyer.told):
        yield f"was not priced at {price}"
    charges = evidence.charges.get(buyer.order_id, [])
    refunded = sum(evidence.refunds.get(buyer.order_id, []))
    if charges not in ([], [price * 100]):
        yield f"costs {price}, but was charged {charges}"
    back = sum(amount for _, amount, _ in _completed(buyer, evidence))
    due = price * 100 - back if _is_confirmed(buyer, evidence) else 0
    if sum(charges) - refunded != due:
        yield f"should have paid {due:.0f}, but the gateway keeps {sum(charges) - refunded}"
    if buyer.order_id in evidence.payable:
        yield "can still be paid"


def _return(buyer, evidence):
    made, answer = evidence.returns.get(buyer.order_id, []), buyer.answers.get("return")
    if len(made) > (answer is not None) or (answer in (200, 201) and not made):
        yield f"has {len(made)} returns, after the answer {answer}"
    price = Decimal(PRICES[buyer.body["items"][0]["sku"]]) * 100
    discount = Decimal(COUPON_OFF) * 100 * ("coupon" in buyer.body)
    for status, amount, flagged in made:
        if status not in ("completed", "rejected") or (status, answer) == ("completed", 409):
            yield f"has a return that is {status}, after the answer {answer}"
        if (status, answer, flagged) == ("rejected", 201, False):
            yield "has a return that came to nothing, and nobody was told"
        if not price - discount <= amount <= price:
            yield f"had {amount} back for a unit that cost {price:.0f}"


def _label(buyer, evidence):
    labels, answer = evidence.labels.get(buyer.order_id, []), buyer.answers.get("label")
    if len(labels) != (answer in (200, 201)):
        yield f"has {len(labels)} labels, after the answer {answer}"
    shipment = evidence.shipments.get(buyer.order_id)
    for status, sold in labels:
        if sold != SOLD.get(status):
            yield f"has a label that is {status}, and the carrier has {sold}"
        if (status, shipment) not in FITTING and status not in ("voided", "failed"):
            yield f"has a label that is {status}, and its shipment is {shipment}"


def _erasure(buyer, evidence):
    if (buyer.order_id in evidence.erased) != (buyer.answers.get("erasure") == 202):
        yield "was erased unasked, or was not when it was asked"


def _events(buyer, evidence, heard):
    """One event, under one id, for each thing that happened, and none for what did not."""
    confirmed = _is_confirmed(buyer, evidence)
    expected = {
        "order.created": 1,
        "order.cancelled": not confirmed,
        "payment.charged": buyer.order_id in evidence.charges,
        "payment.refunded": len(evidence.refunds.get(buyer.order_id, ())),
        "order.returned": len(_completed(buyer, evidence)),
        "shipment.dispatched": evidence.shipments.get(buyer.order_id) == "dispatched",
        "inventory.released": 0 if confirmed else heard["inventory.reserved"],
    }
    if confirmed:
        expected |= {"order.confirmed": 1, "inventory.reserved": 1, "shipment.created": 1}
    elif "cancel" not in buyer.answers:
        expected["order.confirmed"] = 0
    for event_type, times in expected.items():
        if heard[event_type] != times:
            yield f"had {heard[event_type]} {event_type} events, not {times:d}"


def _stock(buyers, evidence):
    sold, gone = Counter(), Counter()
    for buyer in buyers:
        kept = _units(buyer) - _returned(buyer, evidence)  # every return restocks
        if _is_confirmed(buyer, evidence):
            sold.update(kept)
        if evidence.shipments.get(buyer.order_id) == "dispatched":
            gone.update(kept)
    for sku, at_first in evidence.opening_stock.items():
        expected = (at_first - sold[sku], sold[sku] - gone[sku])
        if sold[sku] > at_first:
            yield f"{sku} is oversold: {sold[sku]} of {at_first}"
        elif evidence.stock[sku] != expected:
            yield f"{sku} has {evidence.stock[sku]} available and reserved, not {expected}"


def _coupon(buyers, evidence):
    discounts = sum("coupon" in buyer.body and _is_confirmed(buyer, evidence) for buyer in buyers)
    if not discounts == evidence.coupon_uses <= evidence.opening_stock["RARE"]:
        yield f"The coupon gave {discounts} discounts, and counts {evidence.coupon_uses} uses"


def _units(buyer):
    return Counter({item["sku"]: item["quantity"] for item in buyer.body["items"]})


def _completed(buyer, evidence):
    return [each for each in evidence.returns.get(buyer.order_id, ()) if each[0] == "completed"]


def _returned(buyer, evidence):
    return Counter({buyer.body["items"][0]["sku"]: len(_completed(buyer, evidence))})


def _is_confirmed(buyer, evidence):
    return evidence.orders[buyer.order_id][1] == "confirmed"
