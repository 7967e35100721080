"""The buyers' pages."""

from pathlib import Path

from babel import Locale, UnknownLocaleError

from shop.settings.environment import checked, count, env
from shop.settings.plugins import SHOP_PLUGIN_FOLDERS

SHOP_STOREFRONT = env.bool("SHOP_STOREFRONT", True)

# An unpaid checkout holds stock, so together these bound what one visitor can keep off sale.
SHOP_UNPAID_CHECKOUTS = count("SHOP_UNPAID_CHECKOUTS", 5)
SHOP_CHECKOUT_UNITS = count("SHOP_CHECKOUT_UNITS", 50)


def _days(text: str) -> int:
    if not 0 <= (days := int(text)) <= 36_500:
        raise ValueError(text)
    return days


SHOP_RETURN_DAYS = checked("SHOP_RETURN_DAYS", "30", _days, "a number of days, or 0 for none")

_translated = {"en"} | {
    compiled.parents[1].name.partition("_")[0]
    for app in (Path(__file__).parents[1], *SHOP_PLUGIN_FOLDERS.values())
    for compiled in app.glob("locale/*/LC_MESSAGES/django.mo")
}


def _language(text: str) -> str:
    """A region changes only the formats: de-CH has the words of de."""
    code = text.lower().replace("_", "-")
    try:
        known = Locale.parse(code, sep="-").language in _translated
    except UnknownLocaleError:
        known = False
    if not known:
        raise ValueError(text)
    return code


SHOP_LANGUAGE = checked("SHOP_LANGUAGE", "en", _language, " or ".join(sorted(_translated)))
