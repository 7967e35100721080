"""The demo's shipping methods and tax rates. It ships to every country."""

from decimal import Decimal

from backoffice.demo.products import minor
from catalog.contract import Method, Tax, add_rates
from shop.values.addresses import country_names

TAXES = {
    ("US", "TX"): Tax(Decimal("8.25"), included=False, on_shipping=True),
    ("US", "CA"): Tax(Decimal("7.25"), included=False, on_shipping=False),
    ("DE", ""): Tax(Decimal(19), included=True, on_shipping=True, classes={"reduced": "7"}),
    ("FR", ""): Tax(Decimal(20), included=True, on_shipping=True, classes={"reduced": "5.5"}),
    ("GB", ""): Tax(Decimal(20), included=True, on_shipping=True),
}


def load() -> None:
    abroad = sorted(country_names().keys() - {"US"})
    methods = [
        Method("ground", "Ground, 3 to 5 days", minor(6), minor(100), ["US"]),
        Method("next-day", "Next day", minor(19), None, ["US"], max_grams=5000),
        Method("airmail", "Airmail", minor(14), None, abroad, max_grams=2000),
        Method("freight", "International parcel", minor(39), None, abroad, min_grams=2001),
    ]
    add_rates(methods, TAXES)
