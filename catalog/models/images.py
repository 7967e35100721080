from django.db import models

from catalog.models.products import Product, ProductGroup
from shop.db import clock

MAX_URL_LENGTH, MAX_ALT_LENGTH = 2000, 512


class Image(models.Model):
    """A picture of a product or of a group. Those fetched from one address share their files."""

    class State(models.TextChoices):
        WAITING = "waiting"  # to be fetched from `source_url`
        RAW = "raw"  # stored by an earlier release as it was uploaded, and never served so
        READY = "ready"
        FAILED = "failed"

    product = models.ForeignKey(
        Product, models.CASCADE, null=True, blank=True, related_name="images"
    )
    group = models.ForeignKey(
        ProductGroup, models.CASCADE, null=True, blank=True, related_name="images"
    )
    position = models.PositiveIntegerField(default=0)
    alt = models.CharField("alt text", max_length=MAX_ALT_LENGTH, blank=True)
    source_url = models.CharField("address", max_length=MAX_URL_LENGTH, blank=True)
    name = models.CharField(max_length=255, blank=True, db_index=True)  # of its files
    state = models.CharField(max_length=7, choices=State, default=State.WAITING.value)
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=clock.now)

    class Meta:
        ordering = ["position", "id"]
        indexes = [
            models.Index(fields=["state", "due_at"], name="images_due"),
            models.Index(fields=["source_url"], name="images_by_source"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(product=None) ^ models.Q(group=None), name="image_has_one_owner"
            )
        ]

    def __str__(self) -> str:
        return self.alt or self.source_url or self.name
