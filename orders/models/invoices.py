from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from orders.models.orders import MAX_TAX_ID_LENGTH, Order
from orders.taxes import TaxTotal
from shop.db import bulk
from shop.values.money import MoneyField


class Seller(models.Model):
    """Who sells, as invoices and the footer name them. There is at most one."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    name = models.CharField(max_length=200, help_text="The legal name.")
    address = models.JSONField()
    tax_id = models.CharField("tax number", max_length=MAX_TAX_ID_LENGTH, blank=True)
    email = models.EmailField("e-mail", blank=True)

    class Meta:
        verbose_name_plural = "seller"
        default_permissions = ("view", "change")
        constraints = [models.CheckConstraint(condition=Q(id=1), name="one_seller")]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def current() -> Seller | None:
        return next(iter(bulk.select(Seller, "", [])), None)


class Series(models.Model):
    """The last number given to invoices of one kind. Unlike a sequence, it rolls back."""

    kind = models.CharField(max_length=11, primary_key=True)
    last = models.PositiveBigIntegerField()

    class Meta:
        default_permissions = ()


class Invoice(models.Model):
    """An invoice or a credit note, with a copy of all that it shows.

    Triggers refuse to change or delete one. SQLite drops them when a migration remakes this table.
    """

    class Kind(models.TextChoices):
        INVOICE = "invoice", _("Invoice")
        CREDIT_NOTE = "credit_note", _("Credit note")

    class Cause(models.TextChoices):
        SALE = "sale"
        RETURN = "return"
        CANCELLATION = "cancellation"
        OUTSIDE_REFUND = "outside_refund"

    PREFIXES = {"invoice": "INV", "credit_note": "CN"}

    kind = models.CharField(max_length=11, choices=Kind)
    counter = models.PositiveBigIntegerField()
    number = models.CharField(max_length=32, unique=True)
    issued_at = models.DateTimeField()
    issued_on = models.DateField(help_text="In the shop's time zone of the time.")
    order = models.ForeignKey(Order, models.PROTECT, related_name="invoices", to_field="id")
    cause = models.CharField(max_length=14, choices=Cause)
    return_id = models.UUIDField(null=True, blank=True)
    corrects = models.CharField(max_length=32, blank=True, help_text="Its invoice's number.")

    parties = models.JSONField()  # seller, bill_to, tax_id and ship_to
    lines = models.JSONField()  # see orders.invoices.lines.Line
    frozen_taxes = models.JSONField()
    currency = models.CharField(max_length=3)
    tax_included = models.BooleanField()
    total = MoneyField()

    class Meta:
        ordering = ["pk"]
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(fields=["kind", "counter"], name="one_invoice_a_number"),
            models.UniqueConstraint(
                fields=["return_id"], condition=Q(return_id__isnull=False), name="credited_once"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.number}"

    @property
    def taxes(self) -> tuple[TaxTotal, ...]:
        return tuple(TaxTotal(**each) for each in self.frozen_taxes)

    @property
    def secret(self) -> str:
        """It does not give away the order's page, so a buyer can pass an invoice on."""
        mac = salted_hmac("invoice", self.number, secret=self.order.secret, algorithm="sha256")
        return mac.hexdigest()[:32]

    @property
    def path(self) -> str:
        """Once its buyer is erased, only staff can read it."""
        if self.order.erased_at:
            return f"/admin/orders/invoice/{self.pk}/change/"
        return f"/invoices/{self.number}/{self.secret}/"

    @property
    def url(self) -> str:
        return f"{settings.SHOP_PUBLIC_URL or self.order.origin}{self.path}"
