from typing import Any

from django.conf import settings
from django.core import checks


def easypost_is_configured(**kwargs: Any) -> list[checks.CheckMessage]:
    """The messages never quote a value, since it may be a secret in the wrong place."""
    if settings.SHOP_CARRIER != "easypost":
        return []
    base, found = settings.SHOP_EASYPOST_API_BASE, list[checks.CheckMessage]()
    if not settings.SHOP_EASYPOST_API_KEY:
        found.append(checks.Error("Set SHOP_EASYPOST_API_KEY.", id="shipping.E001"))
    if base and not base.startswith(("http://", "https://")):
        fault = "SHOP_EASYPOST_API_BASE must start with http:// or https://."
        found.append(checks.Error(fault, id="shipping.E001"))
    if not settings.SHOP_SENDER:
        fault = "Set SHOP_SENDER, or EasyPost will refuse every label."
        found.append(checks.Warning(fault, id="shipping.W001"))
    return found
