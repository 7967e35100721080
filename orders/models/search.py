from django.db import models


class SearchEntry(models.Model):
    """What one order is found by. Apart from its row, which every step of checkout rewrites.

    On SQLite triggers keep the text index in step. A migration that remakes this table drops them.
    """

    number = models.BigIntegerField(primary_key=True)
    text = models.TextField()

    class Meta:
        default_permissions = ()


class SearchProgress(models.Model):
    """One row. Every order up to this number has its entry."""

    complete_to = models.BigIntegerField()

    class Meta:
        default_permissions = ()
