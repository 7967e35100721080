from django.conf import settings

from payments import gateway_events, returns
from shop.celery import every


@every(5 * settings.SHOP_SWEEP_SECONDS)
def follow_refunds() -> None:
    returns.follow()


@every(5 * settings.SHOP_SWEEP_SECONDS)
def read_gateway_events() -> None:
    gateway_events.read_due()


@every(3600)
def prune_gateway_events() -> None:
    gateway_events.prune()
