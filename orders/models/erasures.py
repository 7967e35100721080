from django.db import models

from saga.models import Saga
from shop.db import clock
from shop.privacy import Buyer


class Erasure(Saga):
    """A request to forget one buyer. Once it is done, it no longer says who that was."""

    derived = ("known",)

    actor = models.TextField()
    created_at = models.DateTimeField(default=clock.now)
    order_count = models.PositiveIntegerField("orders")
    # The fields of a `Buyer`, which steps need after the orders have lost them.
    known = models.JSONField(default=dict)

    class Meta(Saga.Meta):
        default_permissions = ("view",)
        permissions = [
            ("erase_customer", "Can erase buyers"),
            ("export_customer", "Can export buyers' data"),
        ]

    def derive(self) -> None:
        if self.settled:
            self.known = {}

    @property
    def buyer(self) -> Buyer:
        return Buyer(**self.known)

    @property
    def status(self) -> str:
        return "completed" if self.settled else "processing"
