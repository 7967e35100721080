from collections.abc import Sequence

from shipping import holds, shipments
from shipping.models import Hold, InboxEvent
from shop.events.event import Event, Subscriber

MONEY_GOING_BACK = {"payment.disputed", "payment.refund_pending", "payment.refunded"}


def subscribers() -> list[Subscriber]:
    return [
        InboxEvent.subscriber({"order.confirmed"}, _make_ready),
        Subscriber(name="shipping.hold", types=MONEY_GOING_BACK, handle=hold_for),
    ]


def _make_ready(events: Sequence[Event]) -> None:
    shipments.make_ready([event.order_id for event in events if event.data.get("ships", True)])


def hold_for(events: Sequence[Event]) -> None:
    holds.place([hold for event in events if (hold := _hold_for(event))])


def _hold_for(event: Event) -> Hold | None:
    """An inquiry that becomes a chargeback is a new cause. A refund that goes through is not."""
    data = event.data
    amount, cause = f"{data['amount']} {data['currency']}", data.get("reference") or str(event.id)
    if event.type == "payment.disputed":
        inquiry = data.get("status") == "inquiry"
        reason = f"The buyer's bank {'asked about' if inquiry else 'disputed'} {amount}."
        return Hold(order_id=event.order_id, cause=cause + ":inquiry" * inquiry, reason=reason)
    if data["kind"] == "outside":
        reason = f"{amount} was refunded at the gateway, not by this shop."
        return Hold(order_id=event.order_id, cause=cause, reason=reason)
    return None
