"""What Stripe is told when a payment is opened."""

from datetime import datetime, timedelta
from typing import TYPE_CHECKING
from uuid import UUID

from django.conf import settings

from payments.gateway import Charge
from payments.stripe.account import ORDER, SHOP
from payments.stripe.amounts import to_stripe
from shop.db import clock

if TYPE_CHECKING:
    from stripe.params import PaymentIntentCreateParams
    from stripe.params.checkout import SessionCreateParams

# Stripe keeps a page open for 30 minutes to 24 hours, by its own clock. The saga closes one that
# would outlast the buyer's window, and replaces one that lapses within it.
MARGIN = timedelta(minutes=5)
SHORTEST_PAGE, LONGEST_PAGE = timedelta(minutes=30) + MARGIN, timedelta(hours=24) - MARGIN


def intent(charge: Charge, marker: UUID) -> PaymentIntentCreateParams:
    params: PaymentIntentCreateParams = {
        "amount": to_stripe(charge.amount, charge.currency),
        "currency": charge.currency.lower(),
        "payment_method": charge.payment_method,
        "automatic_payment_methods": {"enabled": True},
        "description": _title(charge),
        "metadata": _labels(charge, marker),
    }
    if charge.customer:
        params["customer"] = charge.customer
    return params


def session(charge: Charge, marker: UUID, expires_at: datetime) -> SessionCreateParams:
    """One line for the whole total, since discounts, shipping and tax are ours to work out.

    It names no payment method, so the page offers those that the account has turned on.
    """
    now = clock.now()
    lifetime = min(max(expires_at - now + MARGIN, SHORTEST_PAGE), LONGEST_PAGE)
    params: SessionCreateParams = {
        "mode": "payment",
        "line_items": [
            {
                "quantity": 1,
                "price_data": {
                    "currency": charge.currency.lower(),
                    "unit_amount": to_stripe(charge.amount, charge.currency),
                    "product_data": {"name": _title(charge)},
                },
            }
        ],
        "managed_payments": {"enabled": False},  # on in some accounts, and forbids the next line
        "adaptive_pricing": {"enabled": False},
        "client_reference_id": str(charge.order_id),
        "metadata": _labels(charge, marker),
        "payment_intent_data": {"description": _title(charge), "metadata": _labels(charge, marker)},
        "success_url": charge.return_url,
        "cancel_url": charge.return_url,
        "expires_at": int((now + lifetime).timestamp()),
    }
    if charge.customer:  # Stripe takes a customer or an address, and not both
        params["customer"] = charge.customer
        params["saved_payment_method_options"] = {"payment_method_save": "enabled"}
    elif charge.email:
        params["customer_email"] = charge.email
    return params


def _title(charge: Charge) -> str:
    return f"{settings.SHOP_NAME} order {charge.order_number}"


def _labels(charge: Charge, marker: UUID) -> dict[str, str]:
    return {SHOP: str(marker), ORDER: str(charge.order_id)}
