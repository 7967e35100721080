from uuid import UUID

from django.db import models

from orders.models.orders import Order
from saga.models import Saga


class LabelPurchase(Saga):
    """Has the id of the label that shipping keeps."""

    order = models.ForeignKey(Order, models.PROTECT, to_field="id", related_name="labels")

    class Meta(Saga.Meta):
        verbose_name = "label"
        default_permissions = ("view",)

    @property
    def subject(self) -> UUID:
        return self.order_id
