"""What is sold. A product is the unit that has a SKU, a price and stock."""

from django.conf import settings
from django.core.validators import MaxValueValidator, RegexValidator
from django.db import models

from shop.values.money import MoneyField
from shop.values.skus import MAX_SKU_LENGTH, validate_sku

STANDARD_TAX_CLASS = "standard"
MAX_NAME_LENGTH = 200
MAX_DESCRIPTION_LENGTH = 30_000  # which a spreadsheet's cell still holds
MAX_HANDLE_LENGTH = 255
MAX_GRAMS = 100_000_000

validate_handle = RegexValidator(
    r"\A(?!\.{1,2}\Z)(?!\s)[^/\x00-\x1f\x7f\ud800-\udfff]+(?<!\s)\Z",
    "A handle is part of an address, so it has no slash and no space at either end.",
)


def shop_currency() -> str:
    return str(settings.SHOP_CURRENCY)


def currency_changed(stored: str) -> str:
    return f"SHOP_CURRENCY is {settings.SHOP_CURRENCY}, but the stored prices are in {stored}."


class Format(models.TextChoices):
    TEXT = "text", "Plain text"
    HTML = "html", "HTML"


class Described(models.Model):
    """HTML is stored as it was given, and sanitised wherever it is shown."""

    name = models.CharField(max_length=MAX_NAME_LENGTH)
    description = models.TextField(blank=True, max_length=MAX_DESCRIPTION_LENGTH)
    description_format = models.CharField(max_length=4, choices=Format, default=Format.TEXT.value)

    class Meta:
        abstract = True


class ProductGroup(Described):
    """One article in several sizes or colours. It is on sale while any of its variants is."""

    handle = models.CharField(
        max_length=MAX_HANDLE_LENGTH, unique=True, validators=[validate_handle]
    )

    def __str__(self) -> str:
        return self.name


class Product(Described):
    sku = models.CharField("SKU", max_length=MAX_SKU_LENGTH, unique=True, validators=[validate_sku])
    group = models.ForeignKey(
        ProductGroup, models.CASCADE, null=True, blank=True, related_name="variants"
    )
    # Pairs such as ["Size", "M"], because PostgreSQL would reorder an object's keys.
    options = models.JSONField(default=list, blank=True)
    position = models.PositiveIntegerField(default=0, help_text="Its place among the variants.")
    price = MoneyField()
    compare_at_price = MoneyField(
        "earlier price", null=True, blank=True, help_text="Shown struck through, if it is higher."
    )
    currency = models.CharField(max_length=3, default=shop_currency, editable=False)
    tax_class = models.SlugField(max_length=64, default=STANDARD_TAX_CLASS, db_index=False)
    weight_grams = models.PositiveIntegerField(
        "weight (g)", default=0, validators=[MaxValueValidator(MAX_GRAMS)]
    )
    ships = models.BooleanField(default=True, help_text="Not a download, a ticket or a service.")
    categories = models.JSONField(default=list, blank=True)  # paths such as "Clothing > Tops"
    active = models.BooleanField(default=True, help_text="Whether it is on sale.")

    class Meta:
        indexes = [
            models.Index(fields=["sku"], condition=models.Q(active=False), name="products_off_sale")
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.sku})"
