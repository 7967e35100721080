"""A provider's news is only ever a prompt to go and read."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction

from payments.models import OutboxEvent


@transaction.atomic(using="payments")
def announce_update(order_ids: Collection[UUID]) -> None:
    """Wakes the sagas that are waiting on these payments."""
    OutboxEvent.publish(OutboxEvent.about(order_id, "payment.updated") for order_id in order_ids)
