"""How orders end, and the gauges that an operator would alert on."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any

from celery import signals
from django.db.models import Min
from opentelemetry.metrics import CallbackOptions, Observation

from orders.models import UNSETTLED, Order
from saga import Awaited
from saga.metrics import SECONDS, meter
from shop.db import clock
from shop.db.connections import OUTAGES, release_connections
from shop.delivery import relay
from shop.events.outbox import outboxes
from shop.models import Delivery

settled = meter.create_counter("shop.orders.settled", "{order}", "Orders, by how they ended.")
duration = meter.create_histogram(
    "shop.saga.duration",
    "s",
    "From placed to settled.",
    explicit_bucket_boundaries_advisory=SECONDS,
)


def count_settled(orders: Sequence[Order]) -> None:
    for order in orders:
        outcome = {"outcome": str(order.status), "reason": order.reason_code}
        settled.add(1, outcome)
        duration.record(_age(order.created_at), outcome)


@signals.worker_init.connect
def watch_the_databases(**kwargs: Any) -> None:
    """Every worker reports the same gauges, so take their maximum and not their sum."""
    # A bank may take weeks over a payment, and the order is not stuck meanwhile.
    unsettled = Order.objects.filter(status__in=UNSETTLED).exclude(awaiting=Awaited.PROVIDER)
    dead = Delivery.objects.filter(status=Delivery.Status.DEAD)
    needy = Order.objects.filter(needs_attention=True)

    def oldest() -> float:
        return _age(unsettled.aggregate(oldest=Min("created_at"))["oldest"])

    lags = [
        _reading(lambda name=name: _age(relay.oldest_waiting(name)), context=name)  # type: ignore[misc]
        for name in outboxes()
    ]
    meter.create_observable_gauge("shop.outbox.lag", lags, "s")
    meter.create_observable_gauge("shop.orders.oldest_unsettled", [_reading(oldest)], "s")
    meter.create_observable_gauge("shop.orders.needing_attention", [_reading(needy.count)])
    meter.create_observable_gauge("shop.dead_letters", [_reading(dead.count)])


def _reading(
    read: Callable[[], float], **attributes: str
) -> Callable[[CallbackOptions], Iterable[Observation]]:
    def observe(options: CallbackOptions) -> Iterable[Observation]:
        try:
            return [Observation(read(), attributes)]
        except OUTAGES:
            return []
        finally:
            release_connections()

    return observe


def _age(moment: datetime | None) -> float:
    return max((clock.now() - moment).total_seconds(), 0) if moment else 0
