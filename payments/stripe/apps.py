import re
from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.core import checks

from shop.background.worker import FIT_TO_TRADE


class StripeConfig(AppConfig):
    name = "payments.stripe"

    def ready(self) -> None:
        checks.register(stripe_is_configured, FIT_TO_TRADE, deploy=True)


def stripe_is_configured(**kwargs: Any) -> list[checks.CheckMessage]:
    """The messages never quote a value, since it may be a secret in the wrong place."""
    if settings.SHOP_PAYMENTS != "stripe":
        return []
    key, secret = settings.SHOP_STRIPE_SECRET_KEY, settings.SHOP_STRIPE_WEBHOOK_SECRET
    base, faults = settings.SHOP_STRIPE_API_BASE, []
    if not re.fullmatch(r"[sr]k_[!-~]+", key):
        faults.append("Set SHOP_STRIPE_SECRET_KEY to a Stripe key that starts with sk_ or rk_.")
    if secret and not secret.startswith("whsec_"):
        faults.append("SHOP_STRIPE_WEBHOOK_SECRET must be a signing secret, which starts whsec_.")
    if base and not base.startswith(("http://", "https://")):
        faults.append("SHOP_STRIPE_API_BASE must start with http:// or https://.")
    if base and key.startswith(("sk_live_", "rk_live_")):
        faults.append("SHOP_STRIPE_API_BASE is for test doubles. Unset it to use a live key.")
    return [checks.Error(fault, id="payments.E002") for fault in faults]
