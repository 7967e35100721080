"""The demo's products. Prices are whole major units, so that they fit any currency."""

from decimal import Decimal

from catalog import contract as catalog
from inventory import contract as inventory
from shop.values import money

# By category: SKU, name, price, grams, stock, description
PRODUCTS = {
    "Computing": [
        (
            "LAPTOP",
            "Workstation laptop",
            1499,
            2100,
            10,
            "A 16-inch screen and an all-day battery.",
        ),
        ("MONITOR", "27-inch monitor", 379, 6800, 25, "4K, with a stand that turns upright."),
    ],
    "Computing > Accessories": [
        ("MOUSE", "Wireless mouse", 39, 120, 5, "Quiet buttons, and months on one charge."),
        ("CABLE", "USB-C cable", 15, 70, 100, "Two metres, braided, rated for 240 W."),
        ("KEYBOARD", "Mechanical keyboard", 119, 950, 40, "Tactile switches in an aluminium case."),
        ("DOCK", "Desk dock", 169, 480, 15, "One cable for power, two screens and the network."),
        ("DRIVE", "Portable drive", 129, 90, 0, "Two terabytes in a pocket."),
    ],
    "Computing > Sound and video": [
        ("HEADPHONES", "Studio headphones", 149, 380, 30, "Closed backs and replaceable pads."),
        ("WEBCAM", "Webcam", 69, 160, 60, "Sharp in a dim room, with a shutter that slides."),
    ],
    "Desk": [
        ("STAND", "Laptop stand", 45, 700, 80, "Folds flat, and lifts the screen to eye level."),
        ("LAMP", "Desk lamp", 59, 1300, 45, "Dimmable, from warm to daylight."),
    ],
    "Bags and clothing": [
        ("BACKPACK", "Commuter backpack", 89, 850, 35, "Rainproof, with a padded laptop sleeve."),
    ],
}
EARLIER_PRICES = {"HEADPHONES": 179, "LAMP": 75}

TEE = "Organic cotton T-shirt"
TEE_DESCRIPTION = (
    "<p>A <strong>heavyweight</strong> jersey that keeps its shape.</p>"
    "<ul><li>Organic cotton, 220 g/m²</li><li>Regular fit</li><li>Machine wash at 40 °C</li></ul>"
)
TEE_PRICES = {"S": 25, "M": 25, "L": 25, "XL": 28}
TEE_STOCK = {"Green": (12, 20, 18, 0), "Navy": (0, 14, 3, 6), "Rust": (8, 0, 11, 4)}

WORKSHOP = "WORKSHOP"  # which does not ship, and never runs out


def minor(price: int) -> int:
    return money.to_minor(Decimal(price))


def load() -> None:
    """Adds only what is missing, so that a second start keeps your changes."""
    stock = _add_products() | _add_tees() | _add_workshop()
    known = inventory.levels(stock)
    missing = {sku: units for sku, units in stock.items() if sku not in known}
    inventory.set_on_hand(missing, actor="demo", reason="Opening stock")
    if WORKSHOP in missing:
        inventory.set_tracked({WORKSHOP: False}, actor="demo")


def _add_products() -> dict[str, int]:
    stock = {}
    for category, products in PRODUCTS.items():
        for sku, name, price, grams, units, description in products:
            catalog.add_products(
                [catalog.Listing(sku, name, minor(price), description, weight_grams=grams)],
                categories=[category],
                compare_at_price=minor(EARLIER_PRICES[sku]) if sku in EARLIER_PRICES else None,
            )
            stock[sku] = units
    return stock


def _add_tees() -> dict[str, int]:
    stock, variants = {}, []
    for colour, counts in TEE_STOCK.items():
        for (size, price), units in zip(TEE_PRICES.items(), counts, strict=True):
            sku, options = f"TEE-{colour}-{size}".upper(), {"Colour": colour, "Size": size}
            variants.append(catalog.Listing(sku, TEE, minor(price), "", options, weight_grams=210))
            stock[sku] = units
    catalog.add_group("cotton-t-shirt", name=TEE, html=TEE_DESCRIPTION)
    catalog.add_products(variants, group="cotton-t-shirt", categories=["Bags and clothing"])
    return stock


def _add_workshop() -> dict[str, int]:
    about = "An hour online with an ergonomist, at your own desk."
    ticket = catalog.Listing(WORKSHOP, "Desk set-up workshop", minor(35), about, ships=False)
    catalog.add_products([ticket], categories=["Desk"])
    return {WORKSHOP: 0}
