"""What a basket costs. One pure function serves the cart, quotes and orders.

The discount is rounded once, half up, on the whole order, and then spread over the lines. What is
left of a coupon or points after the goods are paid goes towards shipping. Then `taxes` adds tax.
"""

from dataclasses import dataclass, replace
from decimal import Decimal

from django.utils.translation import gettext as _

from catalog.contract import Listing, Method, PriceList
from orders.rounding import half_up, spread
from orders.taxes import UNTAXED, Taxable, TaxTotal, levy
from promotions.contract import Terms
from shop import language
from shop.errors import Invalid
from shop.values import addresses, money

MAX_LINES = 250
MAX_UNITS = 100_000


@dataclass(frozen=True, slots=True)
class Item:
    sku: str
    quantity: int
    unit_price: int | None = None  # in place of the catalog's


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
    options: tuple[tuple[str, str], ...] = ()  # pairs, since jsonb reorders an object's keys
    ships: bool = True
    tax_class: str = ""
    tax_percent: str = UNTAXED


@dataclass(frozen=True, slots=True)
class ShippingOption:
    code: str
    name: str
    price: int


NO_SHIPPING = ShippingOption("", "", 0)


@dataclass(frozen=True, slots=True, kw_only=True)
class Quote:
    lines: tuple[Line, ...]
    currency: str
    subtotal: int
    discount: int = 0
    shipping: int = 0
    tax: int = 0
    tax_included: bool = False
    taxes: tuple[TaxTotal, ...] = ()
    total: int
    coupon: str = ""
    points: int = 0
    points_on_shipping: int = 0
    shipping_discount: int = 0  # the part of the coupon that was left for shipping
    shipping_method: str = ""
    shipping_name: str = ""
    shipping_options: tuple[ShippingOption, ...] = ()  # cheapest first

    @property
    def ships(self) -> bool:
        return any(line.ships for line in self.lines)


def price(
    basket: Basket,
    prices: PriceList,
    terms: Terms | None = None,
    *,
    currency: str,
    unit: int = 1,
    ships_anywhere: bool = False,
) -> Quote:
    """Raises Invalid, naming the field, if the basket cannot be sold. Rounds to `unit`."""
    products = [_product(prices, item, index) for index, item in enumerate(basket.items)]
    amounts = [p.price * item.quantity for p, item in zip(products, basket.items, strict=True)]
    subtotal = _within_limit(sum(amounts), currency)

    coupon = half_up(_worth(terms, subtotal, currency), unit) if terms else 0
    credit = coupon + basket.points // unit * unit
    discount = min(credit, subtotal)
    # Points are a way to pay, so they do not count against free shipping.
    goods = subtotal - min(coupon, subtotal)
    options, method = _shipping(basket, prices, terms, goods=goods, anywhere=ships_anywhere)
    covered = min(credit - discount, method.price)
    shipping = method.price - covered
    points = max(discount + covered - coupon, 0)

    discounts = spread(discount, amounts)
    taxable = [
        Taxable.of(prices.tax, p.tax_class, amount, off)
        for p, amount, off in zip(products, amounts, discounts, strict=True)
    ]
    dues, taxes = levy(taxable, shipping, prices.tax, unit=unit)
    tax = sum(each.tax for each in taxes)
    total = subtotal - discount + shipping + (0 if prices.tax.included else tax)
    return Quote(
        lines=tuple(map(_line, basket.items, products, taxable, dues, strict=True)),
        currency=currency,
        subtotal=subtotal,
        discount=discount,
        shipping=shipping,
        tax=tax,
        tax_included=prices.tax.included,
        taxes=taxes if basket.country else (),
        total=_within_limit(total, currency),
        coupon=terms.code if terms else "",
        points=points,
        points_on_shipping=min(points, covered),
        shipping_discount=max(covered - points, 0),
        shipping_method=method.code,
        shipping_name=method.name,
        shipping_options=options,
    )


def _line(item: Item, product: Listing, taxable: Taxable, tax: int) -> Line:
    return Line(
        sku=product.sku,
        name=product.name,
        quantity=item.quantity,
        unit_price=product.price,
        discount=taxable.undiscounted - taxable.amount,
        tax=tax,
        options=tuple(product.options.items()),
        ships=product.ships,
        tax_class=product.tax_class,
        tax_percent=taxable.percent,
    )


def _product(prices: PriceList, item: Item, index: int) -> Listing:
    if item.sku not in prices.products:
        raise Invalid(_("No product %s is on sale.") % item.sku, field=f"items.{index}.sku")
    product = prices.products[item.sku]
    return product if item.unit_price is None else replace(product, price=item.unit_price)


def _refusal(why: str, amount: int, currency: str, field: str) -> Invalid:
    plain, shown = money.plain(amount, currency), money.display(amount, currency)
    return Invalid(why % plain, field=field, for_buyers=why % shown)


def _within_limit(amount: int, currency: str) -> int:
    if amount > money.MAX_AMOUNT:
        raise _refusal(_("An order may total at most %s."), money.MAX_AMOUNT, currency, "items")
    return amount


def _worth(terms: Terms, subtotal: int, currency: str) -> Decimal:
    if subtotal < terms.minimum_order:
        why = _("This coupon needs an order of at least %s.")
        raise _refusal(why, terms.minimum_order, currency, "coupon")
    return terms.amount_off + subtotal * terms.percent_off / 100


def _shipping(
    basket: Basket, prices: PriceList, terms: Terms | None, *, goods: int, anywhere: bool
) -> tuple[tuple[ShippingOption, ...], ShippingOption]:
    """Every way to send it, and the one that is chosen."""
    parcel = [item for item in basket.items if prices.products[item.sku].ships]
    if not parcel and terms and terms.free_shipping and not (terms.percent_off or terms.amount_off):
        raise Invalid(_("This coupon is for shipping, and nothing here ships."), field="coupon")
    if not (parcel and basket.country):
        return (), NO_SHIPPING
    if anywhere and not (prices.methods or basket.shipping_method):
        return (), NO_SHIPPING
    grams = sum(prices.products[item.sku].weight_grams * item.quantity for item in parcel)
    methods = _methods(prices, basket.country, grams) if prices.methods or not anywhere else []
    options = sorted((_option(m, goods) for m in methods), key=lambda o: (o.price, o.code))
    if terms and terms.free_shipping:  # after sorting: the default is still the shop's cheapest
        options = [replace(option, price=0) for option in options]
    for option in options:
        if basket.shipping_method in ("", option.code):
            return tuple(options), option
    why = _("No such shipping method takes this order to this address.")
    raise Invalid(why, field="shipping_method")


def _methods(prices: PriceList, country: str, grams: int) -> list[Method]:
    serving = [method for method in prices.methods if country in method.countries]
    if fitting := [method for method in serving if _takes(method, grams)]:
        return fitting
    why = _("This shop does not ship to %(country)s.")
    if serving:
        why = _("This shop does not ship an order of %(kilograms)s kg to %(country)s.")
    facts = {"country": country, "kilograms": Decimal(grams) / 1000}
    shown = {
        "country": addresses.country_names().get(country, country),
        "kilograms": language.number(Decimal(grams) / 1000),
    }
    raise Invalid(why % facts, field="address.country", for_buyers=why % shown)


def _takes(method: Method, grams: int) -> bool:
    too_heavy = method.max_grams is not None and grams > method.max_grams
    return not too_heavy and grams >= (method.min_grams or 0)


def _option(method: Method, goods: int) -> ShippingOption:
    free = method.free_above is not None and goods >= method.free_above
    return ShippingOption(method.code, method.name, 0 if free else method.price)
