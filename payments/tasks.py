from django.conf import settings

from payments import returns
from shop.celery import every


@every(5 * settings.SHOP_SWEEP_SECONDS)
def follow_refunds() -> None:
    returns.follow()
