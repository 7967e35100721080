"""The tests' own products. Hundreds of totals rest on these prices, with no shipping or tax."""

from decimal import Decimal

from catalog import contract as catalog
from inventory import contract as inventory
from shop.values import money

# SKU, name, price in major units, stock, description
PRODUCTS = [
    ("LAPTOP", "Workstation laptop", 32000, 10, "A 16-inch screen and a battery for the day."),
    ("MOUSE", "Wireless mouse", 650, 5, "Quiet buttons, and months on one charge."),
    ("CABLE", "USB-C cable", 250, 100, "Two metres, braided, rated for 240 W."),
    ("KEYBOARD", "Mechanical keyboard", 1900, 40, "Tactile switches in an aluminium case."),
    ("MONITOR", "27-inch monitor", 8900, 25, "4K, with a stand that turns upright."),
    ("HEADPHONES", "Studio headphones", 2400, 30, "Closed backs and replaceable pads."),
    ("WEBCAM", "Webcam", 1100, 60, "Sharp in a dim room, with a shutter that slides."),
    ("DOCK", "Desk dock", 3200, 15, "One cable for power, two screens and the network."),
    ("STAND", "Laptop stand", 780, 80, "Folds flat, and lifts the screen to eye level."),
    ("LAMP", "Desk lamp", 950, 45, "Dimmable, from warm to daylight."),
    ("BACKPACK", "Commuter backpack", 1450, 35, "Rainproof, with a padded laptop sleeve."),
    ("DRIVE", "Portable drive", 2100, 0, "Two terabytes in a pocket."),
]


def load():
    catalog.add_products(
        catalog.Listing(sku, name, money.to_minor(Decimal(price)), description)
        for sku, name, price, _, description in PRODUCTS
    )
    stock = {sku: units for sku, _, _, units, _ in PRODUCTS}
    inventory.set_on_hand(stock, actor="demo", reason="Opening stock")
