from django.conf import settings
from django.db import models

from shop.money import MoneyField
from shop.skus import MAX_SKU_LENGTH, validate_sku


def shop_currency() -> str:
    return str(settings.SHOP_CURRENCY)


def currency_changed(stored: str) -> str:
    return f"SHOP_CURRENCY is {settings.SHOP_CURRENCY}, but the stored prices are in {stored}."


class Product(models.Model):
    sku = models.CharField("SKU", max_length=MAX_SKU_LENGTH, unique=True, validators=[validate_sku])
    name = models.CharField(max_length=200)
    price = MoneyField()
    currency = models.CharField(max_length=3, default=shop_currency, editable=False)
    description = models.TextField(blank=True, max_length=10_000)
    image = models.ImageField(upload_to="products/", blank=True)
    active = models.BooleanField(default=True, help_text="Whether it is on sale.")

    def __str__(self) -> str:
        return f"{self.name} ({self.sku})"
