"""What a basket costs. One pure function serves the cart, quotes and orders."""

from dataclasses import dataclass

from catalog.contract import PriceList
from shop import money
from shop.errors import Invalid

MAX_LINES = 250
MAX_UNITS = 100_000


@dataclass(frozen=True, slots=True)
class Item:
    sku: str
    quantity: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Basket:
    items: tuple[Item, ...]
    country: str = ""  # without one, as in a cart, shipping and tax are left out
    region: str = ""
    shipping_method: str = ""
    coupon: str = ""
    points: int = 0
    customer: str = ""
    email: str = ""


@dataclass(frozen=True, slots=True)
class Line:
    sku: str
    name: str
    quantity: int
    unit_price: int
    discount: int = 0
    tax: int = 0


@dataclass(frozen=True, slots=True)
class ShippingOption:
    code: str
    name: str
    price: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Quote:
    lines: tuple[Line, ...]
    currency: str
    subtotal: int
    discount: int = 0
    shipping: int = 0
    tax: int = 0
    tax_included: bool = False
    total: int
    coupon: str = ""
    points: int = 0
    shipping_method: str = ""
    shipping_options: tuple[ShippingOption, ...] = ()  # cheapest first


def price(basket: Basket, prices: PriceList, *, currency: str) -> Quote:
    lines = []
    for index, item in enumerate(basket.items):
        if (product := prices.products.get(item.sku)) is None:
            raise Invalid(f"No product {item.sku} is on sale.", field=f"items.{index}.sku")
        lines.append(Line(item.sku, product.name, item.quantity, product.price))
    subtotal = sum(line.unit_price * line.quantity for line in lines)
    if subtotal > money.MAX_AMOUNT:
        limit = money.plain(money.MAX_AMOUNT, currency)
        raise Invalid(f"An order may total at most {limit}.", field="items")
    return Quote(lines=tuple(lines), currency=currency, subtotal=subtotal, total=subtotal)
