from django.db import models

from shop.db import clock


class SandboxPayment(models.Model):
    reference = models.CharField(max_length=40, primary_key=True)
    order_id = models.UUIDField(unique=True)  # the provider's idempotency key
    amount = models.BigIntegerField()
    currency = models.CharField(max_length=3)
    method = models.TextField(blank=True)
    state = models.CharField(max_length=11)
    verdict = models.CharField(max_length=11, help_text="The state that a confirm will bring.")
    return_url = models.TextField()
    created_at = models.DateTimeField(default=clock.now)
    clears_at = models.DateTimeField(null=True, help_text="Set only while it is processing.")

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(
                fields=["clears_at"],
                condition=models.Q(clears_at__isnull=False),
                name="sandbox_clearing",
            )
        ]


class SandboxRefund(models.Model):
    key = models.UUIDField(primary_key=True)
    payment = models.ForeignKey(SandboxPayment, models.PROTECT, related_name="refunds")
    amount = models.BigIntegerField()
    state = models.CharField(max_length=9)

    class Meta:
        default_permissions = ()


class SandboxDispute(models.Model):
    reference = models.CharField(max_length=48, primary_key=True)
    payment = models.ForeignKey(SandboxPayment, models.PROTECT, related_name="disputes")
    amount = models.BigIntegerField()
    state = models.CharField(max_length=7)

    class Meta:
        default_permissions = ()
