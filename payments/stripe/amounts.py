"""Our minor units and Stripe's, which differ for some currencies. Nothing is ever rounded."""

from decimal import Decimal

from payments.gateway import GatewayError, GatewayRefusal
from shop.values import money

# Every other currency is sent in hundredths, even one that has no fractions, such as ISK or UGX.
NO_DECIMALS = {
    *("BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA"),
    *("PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF"),
}
THREE_DECIMALS = {"BHD", "JOD", "KWD", "OMR", "TND"}  # of which the last must be 0


def to_stripe(amount: int, currency: str) -> int:
    major = money.to_major(amount, currency)
    step = Decimal("1" if currency in NO_DECIMALS else "0.01")
    if major % step:
        raise GatewayRefusal(
            f"{money.plain(amount, currency)} cannot be sent to a card, "
            f"which takes only multiples of {step} {currency}."
        )
    return int(major.scaleb(_places(currency)))


def from_stripe(amount: int, currency: str) -> int:
    currency = currency.upper()
    minor = Decimal(amount).scaleb(money.places(currency) - _places(currency))
    if minor % 1:
        raise GatewayError(f"Stripe's amount {amount} is a fraction of the smallest {currency}.")
    return int(minor)


def _places(currency: str) -> int:
    return 0 if currency in NO_DECIMALS else 3 if currency in THREE_DECIMALS else 2
