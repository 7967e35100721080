from django.core.validators import RegexValidator
from django.db import models

DEFAULT_ACCENT = "#14594a"


class Branding(models.Model):
    """How the shop looks to buyers. There is at most one row; pages read `shop.branding`."""

    ONLY = 1

    id = models.PositiveSmallIntegerField(primary_key=True, default=ONLY, editable=False)
    accent = models.CharField(
        "accent colour",
        max_length=7,
        default=DEFAULT_ACCENT,
        validators=[RegexValidator(r"\A#[0-9a-f]{6}\Z", "Give a colour such as #14594a.")],
    )
    # A small PNG. It is kept here, and not in a file, so that every host has it.
    logo = models.BinaryField(default=b"")

    class Meta:
        verbose_name = verbose_name_plural = "logo and colour"
        default_permissions = ("change", "view")

    def __str__(self) -> str:
        return "Logo and colour"
