import secrets
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Lower

from orders import taxes
from orders.taxes import TaxTotal
from saga import models as saga
from saga.models import Phase, Saga
from shop.db import clock
from shop.events.inbox import Inbox
from shop.values import skus
from shop.values.money import MoneyField

MAX_TAX_ID_LENGTH = 40


class Status(models.TextChoices):
    PENDING = "pending"
    RESERVED = "reserved"
    PAID = "paid"
    CONFIRMED = "confirmed"
    COMPENSATING = "compensating"
    CANCELLED = "cancelled"


UNSETTLED = (Status.PENDING, Status.RESERVED, Status.PAID, Status.COMPENSATING)

# Checkout's words for the engine's phases and, while it runs, for the steps that it has passed.
STATUS_IN: dict[str, Status] = {
    Phase.COMPENSATING: Status.COMPENSATING,
    Phase.DONE: Status.CONFIRMED,
    Phase.UNDONE: Status.CANCELLED,
}
STATUS_AFTER = {"reserve_stock": Status.RESERVED, "charge": Status.PAID}


def new_secret() -> str:
    return secrets.token_urlsafe(16)


class Order(Saga):
    """What was bought, frozen when it was placed. Only the engine changes the saga's fields."""

    class Delivery(models.TextChoices):
        DISPATCHED = "dispatched"
        DELIVERED = "delivered"

    derived = ("status", "delivery_status", "updated_at")
    stamped = "updated_at"  # by the engine, and by any other `bulk.update`

    status = models.CharField(max_length=12, choices=Status, default=Status.PENDING)
    caller = models.TextField(help_text="The API key, staff member or visitor that placed it.")
    network = models.CharField(
        max_length=32, blank=True, help_text="A keyed hash of a visitor's IP address."
    )
    idempotency_key = models.CharField(max_length=255, blank=True)
    fingerprint = models.CharField(max_length=64, blank=True)
    secret = models.CharField(max_length=32, default=new_secret)
    origin = models.TextField(help_text="The address that the shop was served at.")
    created_at = models.DateTimeField(default=clock.now)
    updated_at = models.DateTimeField(null=True, blank=True)  # see `last_changed`
    # The caller's own.
    reference = models.CharField(max_length=255, blank=True)
    metadata = models.JSONField(null=True, blank=True)
    return_url = models.TextField(blank=True)
    gateway_customer = models.CharField(max_length=255, blank=True)

    customer = models.CharField(max_length=255, blank=True)
    email = models.EmailField()
    phone = models.CharField(max_length=40, blank=True)
    address = models.JSONField()
    billing_address = models.JSONField(null=True, blank=True)
    tax_id = models.CharField("tax number", max_length=MAX_TAX_ID_LENGTH, blank=True)
    # Each: sku, name, quantity, unit_price, and its shares of the discount and tax. Since 0.2.0
    # also options, as pairs, ships, tax_class and tax_percent.
    items = models.JSONField()
    payment_method = models.CharField(max_length=255, blank=True)
    shipping_method = models.CharField(max_length=64, blank=True)
    shipping_name = models.TextField(blank=True)
    coupon = models.CharField(max_length=64, blank=True)
    points = models.PositiveBigIntegerField(default=0)
    points_on_shipping = models.PositiveBigIntegerField(default=0)
    terms_version = models.PositiveIntegerField(null=True, blank=True, help_text="As accepted.")
    erased_at = models.DateTimeField(null=True, blank=True, help_text="When its buyer was.")

    currency = models.CharField(max_length=3)
    subtotal = MoneyField()
    discount = MoneyField(default=0)
    shipping = MoneyField(default=0)
    shipping_discount = MoneyField(default=0)  # what the coupon has taken off `shipping`
    tax = MoneyField(default=0)
    tax_included = models.BooleanField(default=False, help_text="The prices hold the tax already.")
    frozen_taxes = models.JSONField(null=True, blank=True)  # since 0.2.0: read `taxes`
    total = MoneyField()

    # A read model, built from shipping's events. With nothing to ship, `derive` sets it.
    delivery_status = models.CharField(max_length=10, choices=Delivery, blank=True)
    tracking_number = models.CharField(max_length=100, blank=True)
    parcels = models.JSONField(null=True, blank=True)
    partly_dispatched = models.BooleanField(default=False)
    # Copies, so that showing an order needs no other table.
    refunded = MoneyField(default=0)
    return_count = models.PositiveIntegerField(default=0)

    class Meta:
        default_permissions = ("add", "view")
        permissions = [
            ("cancel_order", "Can cancel orders"),
            ("retry_order", "Can retry orders"),
            ("settle_order", "Can settle refunds by hand"),
            ("readdress_order", "Can correct orders' addresses"),
            ("return_order", "Can refund returns"),
            ("export_order", "Can export orders"),
        ]
        indexes = [
            *Saga.Meta.indexes,
            models.Index(fields=["status", "number"], name="orders_by_status"),
            models.Index(fields=["customer"], condition=~Q(customer=""), name="orders_by_customer"),
            models.Index(
                fields=["number"], condition=Q(partly_dispatched=True), name="orders_partly_sent"
            ),
            models.Index(Lower("email"), name="orders_by_email"),
            models.Index(
                fields=["reference"], condition=~Q(reference=""), name="orders_by_reference"
            ),
            models.Index(fields=["created_at"], name="orders_by_time"),
            models.Index(
                fields=["reason_code", "number", "status"],  # all that the dashboard counts by
                condition=~Q(reason_code=""),
                name="orders_by_reason",
            ),
            models.Index(
                fields=["network", "reason_code", "created_at"],
                condition=~Q(network=""),
                name="orders_by_network",
            ),
        ]
        constraints = [
            *Saga.Meta.constraints,
            models.UniqueConstraint(
                fields=["caller", "idempotency_key"],
                condition=~Q(idempotency_key=""),
                name="one_order_a_key",
            ),
            models.CheckConstraint(
                condition=Q(tax_included=True, total=F("subtotal") - F("discount") + F("shipping"))
                | Q(
                    tax_included=False,
                    total=F("subtotal") - F("discount") + F("shipping") + F("tax"),
                ),
                name="totals_add_up",
            ),
        ]

    def derive(self) -> None:
        if self.phase in STATUS_IN:
            self.status = STATUS_IN[self.phase]
        else:
            for step in self.steps_so_far[:-1]:
                self.status = STATUS_AFTER.get(step, self.status)
        if self.phase == Phase.DONE and not self.ships:
            self.delivery_status = self.Delivery.DISPATCHED

    @property
    def ships(self) -> bool:
        return bool(to_ship(self.items))

    @property
    def units(self) -> dict[str, int]:
        """By SKU, which several lines may share."""
        return dict(skus.count(self.items))

    @property
    def item_names(self) -> dict[str, str]:
        """By SKU, each with its options."""
        return {item["sku"]: skus.label(item) for item in self.items}

    @property
    def contents(self) -> list[dict[str, Any]]:
        """The lines that go in a parcel, without their prices."""
        keys = ("sku", "name", "quantity", "options")
        return [{key: item[key] for key in keys if key in item} for item in to_ship(self.items)]

    @property
    def sent_parcels(self) -> list[dict[str, Any]]:
        """An order that left before 0.2.0 did so in one parcel, whose times only shipping has."""
        if self.parcels is not None or not (self.delivery_status and self.ships):
            return list(self.parcels or ())
        only = {"number": 1, "items": self.contents, "tracking_number": self.tracking_number}
        return [
            only | {"status": self.delivery_status, "dispatched_at": None, "delivered_at": None}
        ]

    @property
    def lines(self) -> list[dict[str, Any]]:
        """The items, each with its tax_percent, and its amount before any discount."""
        rate = {"tax_percent": self.taxes[0].percent} if self.frozen_taxes is None else {}
        return [i | rate | {"amount": i["unit_price"] * i["quantity"]} for i in self.items]

    @property
    def taxes(self) -> tuple[TaxTotal, ...]:
        """They add up to the total. An order from before 0.2.0 had one rate, and did not say it."""
        if self.frozen_taxes is not None:
            return tuple(TaxTotal(**each) for each in self.frozen_taxes)
        shipping_taxed = not self.tax or self.tax > sum(item["tax"] for item in self.items)
        untaxed = 0 if shipping_taxed else self.shipping
        return taxes.reconstruct(self.total, self.tax, untaxed, included=self.tax_included)

    @property
    def page_url(self) -> str:
        """The buyer's unguessable link."""
        return f"{settings.SHOP_PUBLIC_URL or self.origin}/orders/{self.id}/{self.secret}/"

    @property
    def gateway_return_url(self) -> str:
        """Always the shop's, so that it hears of the payment before the caller's site asks."""
        return f"{self.page_url}onward/" if self.return_url else self.page_url

    @property
    def last_changed(self) -> datetime:
        """Its returns are sagas of their own, which do not lock it in order to end."""
        times = [self.created_at, self.settled_at, self.updated_at]
        for each in self.returns.all() if self.return_count else ():
            times += [each.accepted_at, each.settled_at]
        return max(filter(None, times))


def to_ship(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [item for item in items if item.get("ships", True)]


class JournalEntry(saga.Journal):
    pass


class Attention(saga.Attention):
    pass


class Dismissal(models.Model):
    """An operator has dealt with a cause that the payment's books still show."""

    order_id = models.UUIDField()
    cause = models.CharField(max_length=300)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["order_id", "cause"], name="dismissed_once")]


class InboxEvent(Inbox):
    pass
