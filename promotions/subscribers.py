from collections.abc import Sequence
from decimal import Decimal

from promotions import points, reversals
from promotions.models import InboxEvent
from shop.events.event import Event, Subscriber
from shop.values import money


def subscribers() -> list[Subscriber]:
    return [InboxEvent.subscriber({"order.dispatched"}, _earn)]


def _earn(events: Sequence[Event]) -> None:
    sales = [_sale(event) for event in events if event.data["customer"]]
    points.earn(sales)
    reversals.follow({sale.order_id: sale.customer for sale in sales})


def _sale(event: Event) -> points.Sale:
    total = money.to_minor(Decimal(event.data["total"]), event.data["currency"])
    return points.Sale(event.order_id, event.data["customer"], total)
