"""The gateway's ledger. A plugin's tables are in the `default` database."""

from django.db import models


class Sale(models.Model):
    reference = models.CharField(max_length=64, primary_key=True)
    order_id = models.UUIDField()
    amount = models.BigIntegerField()
    currency = models.CharField(max_length=3)
    state = models.CharField(max_length=16)
    return_url = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)


class Credit(models.Model):
    key = models.UUIDField(primary_key=True)
    sale = models.ForeignKey(Sale, models.PROTECT, related_name="credits")
    amount = models.BigIntegerField()
