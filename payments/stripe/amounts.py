"""Our minor units and Stripe's, which differ for some currencies. No charge is ever rounded."""

from decimal import Decimal
from math import ceil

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
    if (minor := _in_minor_units(amount, currency)) % 1:
        raise GatewayError(f"Stripe's amount {amount} is a fraction of the smallest {currency}.")
    return int(minor)


def gone_back(amount: int, currency: str) -> tuple[int, str]:
    """A refund's or dispute's amount, and a remark for an operator if it had to be rounded.

    Stripe has fractions of some currencies that we count whole, such as HUF. Rounding up keeps
    later refunds within what is left.
    """
    minor, currency = _in_minor_units(amount, currency), currency.upper()
    if not minor % 1:
        return int(minor), ""
    exact, counted = Decimal(amount).scaleb(-_places(currency)), money.plain(ceil(minor), currency)
    return ceil(minor), f"At Stripe it is {exact} {currency}, which counts here as {counted}."


def _in_minor_units(amount: int, currency: str) -> Decimal:
    currency = currency.upper()
    return Decimal(amount).scaleb(money.places(currency) - _places(currency))


def _places(currency: str) -> int:
    return 0 if currency in NO_DECIMALS else 3 if currency in THREE_DECIMALS else 2
