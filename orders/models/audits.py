from django.db import models
from django.db.models import Q
from django.utils import timezone

from shop.db import clock


class AuditRun(models.Model):
    class Status(models.TextChoices):
        RUNNING = "running"
        FINISHED = "finished"
        FAILED = "failed"

    status = models.CharField(max_length=8, choices=Status, default=Status.RUNNING)
    started_at = models.DateTimeField(default=clock.now)
    updated_at = models.DateTimeField("last progress", default=clock.now)
    gateway_since = models.DateTimeField("gateway compared since")
    orders_checked = models.PositiveBigIntegerField(default=0)
    finding_count = models.PositiveBigIntegerField("findings", default=0)
    # The first few, each with its order_id and text.
    findings = models.JSONField(default=list)
    error = models.TextField(blank=True)

    class Meta:
        verbose_name = "audit"
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(
                fields=["status"], condition=Q(status="running"), name="one_audit_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return f"Audit of {timezone.localtime(self.started_at):%Y-%m-%d %H:%M}"
