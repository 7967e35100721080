from django.db import models

from orders.models.orders import Order
from shop.db import clock
from shop.values.money import MoneyField


class Return(models.Model):
    """Money, and perhaps goods, going back after dispatch."""

    id = models.UUIDField(primary_key=True, help_text="Comes with the form, so it counts once.")
    order = models.ForeignKey(Order, models.PROTECT, related_name="returns")
    amount = MoneyField()
    restock = models.JSONField(default=dict, help_text="Units by SKU.")
    reason = models.TextField()
    actor = models.TextField()
    created_at = models.DateTimeField(default=clock.now)

    class Meta:
        default_permissions = ()
