from django.conf import settings

from payments.sandbox import gateway
from shop.celery import every


@every(2 * settings.SHOP_SWEEP_SECONDS)
def clear_slow_payments() -> None:
    if settings.SHOP_PAYMENTS == "sandbox":
        gateway.clear_due()
