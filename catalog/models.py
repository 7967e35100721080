from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from shop.values.addresses import country_names, region_code
from shop.values.ids import new_id
from shop.values.money import MoneyField
from shop.values.skus import MAX_SKU_LENGTH, validate_sku


def shop_currency() -> str:
    return str(settings.SHOP_CURRENCY)


def currency_changed(stored: str) -> str:
    return f"SHOP_CURRENCY is {settings.SHOP_CURRENCY}, but the stored prices are in {stored}."


def validate_country(code: object) -> None:
    if not isinstance(code, str) or code.upper() not in country_names():
        raise ValidationError(f"{code} is not a two-letter country code.")


def validate_countries(codes: object) -> None:
    if not isinstance(codes, list):
        raise ValidationError("Give a list of two-letter country codes.")
    for code in codes:
        validate_country(code)


class Product(models.Model):
    sku = models.CharField("SKU", max_length=MAX_SKU_LENGTH, unique=True, validators=[validate_sku])
    name = models.CharField(max_length=200)
    price = MoneyField()
    currency = models.CharField(max_length=3, default=shop_currency, editable=False)
    description = models.TextField(blank=True, max_length=10_000)
    image = models.ImageField(upload_to="products/", blank=True)
    active = models.BooleanField(default=True, help_text="Whether it is on sale.")

    class Meta:
        indexes = [
            models.Index(
                fields=["name", "id"], condition=models.Q(active=True), name="products_on_sale"
            )
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.sku})"


class ShippingMethod(models.Model):
    code = models.SlugField(max_length=64, unique=True)
    name = models.CharField(max_length=100)
    price = MoneyField()
    countries = models.JSONField(
        validators=[validate_countries], help_text="The countries that it serves."
    )
    free_above = MoneyField(
        null=True, blank=True, help_text="Free when the goods, after discounts, cost this or more."
    )
    active = models.BooleanField(default=True)

    def __str__(self) -> str:
        return self.name


class TaxRate(models.Model):
    """A region's own rate replaces its country's."""

    country = models.CharField(max_length=2, validators=[validate_country])
    region = models.CharField(max_length=100, blank=True, help_text="Blank for the whole country.")
    percent = models.DecimalField(
        max_digits=7, decimal_places=4, validators=[MinValueValidator(0), MaxValueValidator(100)]
    )
    included = models.BooleanField(
        "included in prices", default=False, help_text="Otherwise it is added at checkout."
    )
    on_shipping = models.BooleanField("also on shipping", default=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["country", "region"], name="one_tax_rate_a_place"),
            models.CheckConstraint(
                condition=models.Q(percent__range=(0, 100)), name="tax_is_a_percentage"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.percent.normalize():f}% in {self.country} {self.region}".strip()

    def clean(self) -> None:
        """Spell the region as addresses will, or the rate would silently never apply."""
        self.country = self.country.upper()
        if self.region and self.country in country_names():
            if not (region := region_code(self.country, self.region)):
                raise ValidationError({"region": f"This is not a region of {self.country}."})
            self.region = region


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
    created_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "import and export"
        default_permissions = ()


class UploadContent(models.Model):
    """Apart from its upload, or SQLite would rewrite the whole file at each report of progress."""

    upload = models.OneToOneField(Upload, models.CASCADE, primary_key=True)
    content = models.BinaryField()

    class Meta:
        default_permissions = ()
