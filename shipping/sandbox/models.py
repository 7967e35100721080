from uuid import uuid4

from django.db import models


class SandboxLabel(models.Model):
    class State(models.TextChoices):
        QUOTED = "quoted"
        BOUGHT = "bought"
        VOIDED = "voided"

    reference = models.UUIDField(primary_key=True, default=uuid4)
    label_id = models.UUIDField()  # only a note: as at a real carrier, nothing makes it unique
    grams = models.PositiveBigIntegerField()
    state = models.CharField(max_length=6, choices=State, default=State.QUOTED)

    class Meta:
        default_permissions = ()

    @property
    def tracking_number(self) -> str:
        return f"SBX{self.reference.hex[:12].upper()}"
