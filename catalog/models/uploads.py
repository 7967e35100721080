from django.db import models

from shop.db import clock
from shop.values.ids import new_id


class Upload(models.Model):
    """A file of products or stock on its way in. Changed only through `catalog.uploads`."""

    class State(models.TextChoices):
        WAITING = "waiting"
        CHECKING = "checking"
        PREVIEWED = "previewed"
        CONFIRMED = "confirmed"
        IMPORTING = "importing"
        DONE = "done"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=new_id)
    kind = models.CharField(max_length=20)
    name = models.CharField(max_length=255)
    options = models.JSONField(default=dict)
    actor = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    percent = models.PositiveSmallIntegerField(default=0)
    report = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=clock.now)
    seen_at = models.DateTimeField(default=clock.now)

    class Meta:
        verbose_name_plural = "import and export"
        default_permissions = ()


class UploadContent(models.Model):
    """Apart from its upload, or SQLite would rewrite the whole file at each report of progress."""

    upload = models.OneToOneField(Upload, models.CASCADE, primary_key=True)
    content = models.BinaryField()
    plan = models.JSONField(null=True, help_text="What its preview would change.")

    class Meta:
        default_permissions = ()
