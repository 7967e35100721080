"""Pages that staff write, and every wording of the terms that a buyer could have accepted."""

from typing import Any

from django.core.validators import MaxLengthValidator
from django.db import models, transaction
from django.db.models import Q

from catalog import contract as catalog
from shop.db import bulk, clock

MAX_BODY_LENGTH = 100_000


class Text(models.Model):
    """HTML is stored as it was given, and sanitised wherever it is shown."""

    title = models.CharField(max_length=100)
    body = models.TextField(validators=[MaxLengthValidator(MAX_BODY_LENGTH)])
    format = models.CharField(
        max_length=4,
        choices=catalog.Format,
        default=catalog.Format.TEXT,
        help_text="Of HTML, only formatting, links and tables are shown.",
    )

    class Meta:
        abstract = True

    @property
    def text(self) -> catalog.Description:
        return catalog.Description(self.body, self.format)

    @property
    def wording(self) -> dict[str, str]:
        """Browsers send their own line ends, which are no change."""
        body = "\n".join(self.body.splitlines())
        return {"title": self.title, "body": body, "format": self.format}


class TermsVersion(Text):
    """Never changed or deleted: orders name it by its number."""

    number = models.AutoField("version", primary_key=True)
    created_at = models.DateTimeField("published", default=clock.now)

    class Meta:
        verbose_name = "version of the terms"
        verbose_name_plural = "versions of the terms"
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.title}, version {self.number}"

    @staticmethod
    def in_force() -> TermsVersion | None:
        published = "WHERE number IN (SELECT version_id FROM orders_page WHERE published)"
        return next(iter(bulk.select(TermsVersion, published, [])), None)


class Page(Text):
    class Kind(models.TextChoices):
        TERMS = "terms", "Terms of sale, which buyers accept at checkout"
        OTHER = "other", "Information, such as a privacy notice or how to return goods"

    slug = models.SlugField(unique=True, help_text="Its address is /pages/SLUG/.")
    kind = models.CharField(max_length=5, choices=Kind)
    published = models.BooleanField(default=True)
    position = models.PositiveSmallIntegerField(default=0, help_text="In the footer, lowest first.")
    # Only the terms have one: their wording when they were last published.
    version = models.OneToOneField(TermsVersion, models.PROTECT, null=True, editable=False)

    class Meta:
        ordering = ["position", "title"]
        constraints = [
            models.UniqueConstraint(
                fields=["kind"],
                condition=Q(kind="terms"),
                name="one_page_of_terms",
                violation_error_message="Another page holds the terms of sale. Edit that one.",
            )
        ]

    def __str__(self) -> str:
        return self.title

    @transaction.atomic(using="orders")
    def save(self, *args: Any, **kwargs: Any) -> None:
        if self.kind != self.Kind.TERMS:
            self.version = None
        elif self.published and not (self.version and self.version.wording == self.wording):
            self.version = TermsVersion.objects.create(**self.wording)
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return f"/pages/{self.slug}/"
