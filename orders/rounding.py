"""Whole minor units from fractions, without losing one."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal


def half_up(amount: Decimal, unit: int = 1) -> int:
    return int((amount / unit).to_integral_value(ROUND_HALF_UP)) * unit


def spread(amount: int, weights: Sequence[int]) -> list[int]:
    """Shares in proportion that sum exactly: the largest remainders get the odd units."""
    if not amount:
        return [0] * len(weights)
    whole = sum(weights)
    shares = [amount * weight // whole for weight in weights]
    by_remainder = sorted(range(len(weights)), key=lambda i: -(amount * weights[i] % whole))
    for index in by_remainder[: amount - sum(shares)]:
        shares[index] += 1
    return shares


def scaled(amount: int, numerator: int, denominator: int) -> int:
    """Rounded half up."""
    return (2 * amount * numerator + denominator) // (2 * denominator)
