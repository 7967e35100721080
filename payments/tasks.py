from django.conf import settings

from payments import returns
from payments.stripe import events
from shop.celery import every


@every(5 * settings.SHOP_SWEEP_SECONDS)
def follow_refunds() -> None:
    returns.follow()


@every(5 * settings.SHOP_SWEEP_SECONDS)
def read_stripe_notices() -> None:
    if settings.SHOP_STRIPE_SECRET_KEY:
        events.read_due()


@every(settings.SHOP_STRIPE_POLL_SECONDS)
def poll_stripe() -> None:
    if settings.SHOP_STRIPE_SECRET_KEY:
        events.poll()
