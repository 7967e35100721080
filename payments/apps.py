from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.core import checks

from payments import gateway
from shop import plugins
from shop.background.worker import FIT_TO_TRADE


class PaymentsConfig(AppConfig):
    name = "payments"

    def ready(self) -> None:
        plugins.require_chosen("SHOP_PAYMENTS", gateway.installed())
        checks.register(a_gateway_is_chosen, FIT_TO_TRADE, deploy=True)


def a_gateway_is_chosen(**kwargs: Any) -> list[checks.CheckMessage]:
    if settings.SHOP_PAYMENTS:
        return []
    message = "Set SHOP_PAYMENTS to stripe, or to sandbox for pretend money."
    return [checks.Error(message, id="payments.E001")]
