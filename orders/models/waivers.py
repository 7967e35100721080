from django.db import models

from shop.db import clock


class Waiver(models.Model):
    """Something on the dashboard's set-up list that this shop does without."""

    key = models.CharField(max_length=32, unique=True)
    what = models.TextField()
    reason = models.TextField()
    actor = models.TextField("by")
    at = models.DateTimeField(default=clock.now)

    class Meta:
        verbose_name = "set-up waiver"
        default_permissions = ("add", "delete", "view")

    def __str__(self) -> str:
        return self.what
