from datetime import timedelta

from django.db import models

from shop.db import clock

KEPT = timedelta(days=30)  # longer than a login, and so than any open form


class Receipt(models.Model):
    """A form that staff have sent. `shop.admin.receipts` writes it before the form takes effect."""

    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        INTERRUPTED = "interrupted"  # it may or may not have taken effect

    key = models.UUIDField(help_text="Made when the form was opened.")
    values = models.CharField(max_length=64, help_text="A fingerprint of what was sent.")
    subject = models.TextField(db_index=True, help_text="What it acts on.")
    actor = models.TextField()
    state = models.CharField(max_length=11, choices=State, default=State.RUNNING)
    message = models.TextField(blank=True, help_text="What the person was told.")
    location = models.TextField(blank=True, help_text="The page that they were sent on to.")
    sent_at = models.DateTimeField(default=clock.now)

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(fields=["key", "values"], name="sent_once"),
            models.UniqueConstraint(
                fields=["subject"], condition=models.Q(state="running"), name="one_at_a_time"
            ),
        ]

    @staticmethod
    def prune() -> None:
        Receipt.objects.filter(sent_at__lt=clock.now() - KEPT).delete()
