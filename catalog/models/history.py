from django.db import models


class ImportedChange(models.Model):
    """What an import did to a product or a group.

    The admin's own log is in another database, so it could not commit with the change, and it has
    no place for a command, which has no user.
    """

    owner = models.CharField(max_length=7)  # "product" or "group"
    key = models.CharField(max_length=255)  # its SKU or handle
    at = models.DateTimeField()
    actor = models.TextField()
    summary = models.TextField()

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["key"], name="imported_changes_by_key")]
