"""What shipping and tax cost."""

import re
from collections.abc import Iterable
from decimal import Decimal

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from catalog.models.products import STANDARD_TAX_CLASS
from shop.values.addresses import country_names, region_code
from shop.values.money import MoneyField
from shop.values.numbers import plain_percent

MAX_TAX_CLASSES = 50


def validate_country(code: object) -> None:
    if not isinstance(code, str) or code.upper() not in country_names():
        raise ValidationError(f"{code} is not a two-letter country code.")


def validate_countries(codes: object) -> None:
    if not isinstance(codes, list):
        raise ValidationError("Give a list of two-letter country codes.")
    for code in codes:
        validate_country(code)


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
    min_grams = models.PositiveIntegerField(
        "lightest order (g)", null=True, blank=True, help_text="Offered from this weight."
    )
    max_grams = models.PositiveIntegerField(
        "heaviest order (g)", null=True, blank=True, help_text="Offered up to and at this weight."
    )
    active = models.BooleanField(default=True)

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.max_grams is not None and self.max_grams < (self.min_grams or 0):
            raise ValidationError({"max_grams": "This is less than the lightest order."})


class TaxRate(models.Model):
    """A region's own rate replaces its country's, classes and all."""

    country = models.CharField(max_length=2, validators=[validate_country])
    region = models.CharField(max_length=100, blank=True, help_text="Blank for the whole country.")
    percent = models.DecimalField(
        max_digits=7, decimal_places=4, validators=[MinValueValidator(0), MaxValueValidator(100)]
    )
    included = models.BooleanField(
        "included in prices", default=False, help_text="Otherwise it is added at checkout."
    )
    on_shipping = models.BooleanField("also on shipping", default=True)
    classes = models.JSONField(default=dict, blank=True)  # percentages as text, such as "5.5"

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["country", "region"], name="one_tax_rate_a_place"),
            models.CheckConstraint(
                condition=models.Q(percent__range=(0, 100)), name="tax_is_a_percentage"
            ),
        ]

    def __str__(self) -> str:
        return f"{plain_percent(self.percent)}% in {self.country} {self.region}".strip()

    @property
    def place(self) -> str:
        return f"{self.country}-{self.region}" if self.region else self.country

    @classmethod
    def tidy_classes(cls, pairs: Iterable[tuple[str, Decimal]]) -> dict[str, str]:
        """As `classes` holds them, or a ValidationError."""
        classes: dict[str, str] = {}
        for typed, percent in pairs:
            if not re.fullmatch("[a-z0-9_-]{1,64}", name := typed.strip().lower()):
                raise ValidationError("A class's name has letters, digits and hyphens, 64 at most.")
            if name in (STANDARD_TAX_CLASS, *classes):
                raise ValidationError(f"The class {name} has its percentage already.")
            if len(classes) == MAX_TAX_CLASSES:
                raise ValidationError(f"A place has at most {MAX_TAX_CLASSES} classes.")
            cls.percent.field.run_validators(percent)
            classes[name] = plain_percent(percent)
        return classes

    def clean(self) -> None:
        """Spell the region as addresses will, or the rate would silently never apply."""
        self.country = self.country.upper()
        if self.region and self.country in country_names():
            if not (region := region_code(self.country, self.region)):
                raise ValidationError({"region": f"This is not a region of {self.country}."})
            self.region = region
