"""Puts this process's shop on the double."""

from contextlib import contextmanager
from unittest import mock
from uuid import uuid4

from django.test import Client, override_settings

from catalog.models import ShippingMethod
from payments import gateway
from payments.gateway import Charge
from tests.gateways.double import Double

GOOD, DECLINED = "pm_card_visa", "pm_card_visa_chargeDeclined"
CHALLENGED, SLOW = "pm_card_authenticationRequired", "pm_processing"
WEBHOOK = "/payments/stripe/webhook/"


@contextmanager
def on_stripe():
    ShippingMethod.objects.create(code="free", name="Free", price=0, countries=["US"])
    with (
        Double() as double,
        override_settings(**double.settings),
        mock.patch.dict("os.environ", no_proxy="127.0.0.1"),
    ):
        gateway.named.cache_clear()
        try:
            yield double
        finally:
            gateway.named.cache_clear()


def charge(payment_method=GOOD, *, amount=1999, currency="USD"):
    return Charge(
        order_id=uuid4(),
        order_number=1,
        amount=amount,
        currency=currency,
        payment_method=payment_method,
        email="buyer@example.com",
        return_url="http://127.0.0.1/orders/1/",
    )


def post_webhook(body, signature):
    headers = {"Stripe-Signature": signature} if signature else {}
    client = Client(enforce_csrf_checks=True, SERVER_NAME="127.0.0.1")
    return client.post(WEBHOOK, body, content_type="application/json", headers=headers)


def send_webhooks(double, *, times=1):
    for body, signature in double.webhooks() * times:
        assert post_webhook(body, signature).status_code == 204
