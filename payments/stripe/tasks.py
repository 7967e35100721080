from django.conf import settings

from payments.stripe import events
from shop.celery import every


@every(settings.SHOP_STRIPE_POLL_SECONDS)
def poll_events() -> None:
    if settings.SHOP_STRIPE_SECRET_KEY:
        events.poll()
