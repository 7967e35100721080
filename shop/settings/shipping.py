"""Carriers and their labels."""

import json

from shop.settings.environment import checked, count, env, positive, seconds

_ADDRESS_PARTS = (
    *("name", "company", "line1", "line2", "city", "region", "postal_code", "country"),
    *("phone", "email"),
)


def _sender(text: str) -> dict[str, str]:
    parts = json.loads(text)
    if not isinstance(parts, dict) or (parts and not {"line1", "country"} <= parts.keys()):
        raise ValueError(text)
    if not all(name in _ADDRESS_PARTS and isinstance(part, str) for name, part in parts.items()):
        raise ValueError(text)
    return parts


def _box(text: str) -> tuple[float, ...]:
    length, width, height = map(positive, text.lower().split("x"))
    return length, width, height


def _services(text: str) -> dict[str, str]:
    """By shipping method, with "" for the rest."""
    entries = [entry.rpartition("=") for entry in text.split(",") if entry.strip()]
    services = {method.strip(): service.strip() for method, _, service in entries}
    if len(services) < len(entries) or not all(services.values()):
        raise ValueError(text)
    return services


SHOP_CARRIER = env.str("SHOP_CARRIER", "").strip().lower()
SHOP_CARRIER_TIMEOUT_SECONDS = seconds("SHOP_CARRIER_TIMEOUT_SECONDS", 30)

SHOP_SENDER = checked(
    "SHOP_SENDER",
    "{}",
    _sender,
    f"a JSON object with line1, country and any others of {', '.join(_ADDRESS_PARTS)}",
)
SHOP_BOX_CM = checked("SHOP_BOX_CM", "30x20x10", _box, "three lengths, as in 30x20x10")
SHOP_BOX_GRAMS = count("SHOP_BOX_GRAMS", 150)
SHOP_DEFAULT_WEIGHT_GRAMS = count("SHOP_DEFAULT_WEIGHT_GRAMS", 500)

SHOP_EASYPOST_API_KEY = env.str("SHOP_EASYPOST_API_KEY", "").strip()
SHOP_EASYPOST_WEBHOOK_SECRET = env.str("SHOP_EASYPOST_WEBHOOK_SECRET", "").strip()
SHOP_EASYPOST_API_BASE = env.str("SHOP_EASYPOST_API_BASE", "").strip().rstrip("/")
SHOP_EASYPOST_SERVICES = checked(
    "SHOP_EASYPOST_SERVICES", "", _services, "a list such as USPS,express=UPS:NextDayAir"
)
