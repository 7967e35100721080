"""Gateways, and the sandbox."""

from shop.settings.environment import checked, count, env, number, seconds, up_to

SHOP_PAYMENTS = env.str("SHOP_PAYMENTS", "").strip().lower()

SHOP_PAYMENT_WINDOW_SECONDS = seconds("SHOP_PAYMENT_WINDOW_SECONDS", 1800)
# A SEPA debit can take 14 business days to fail.
SHOP_PAYMENT_PROCESSING_SECONDS = seconds("SHOP_PAYMENT_PROCESSING_SECONDS", 30 * 24 * 3600)
SHOP_GATEWAY_TIMEOUT_SECONDS = seconds("SHOP_GATEWAY_TIMEOUT_SECONDS", 10)
SHOP_GATEWAY_CONCURRENCY = count(
    "SHOP_GATEWAY_CONCURRENCY", 25 if SHOP_PAYMENTS == "stripe" else 256
)

SHOP_STRIPE_SECRET_KEY = env.str("SHOP_STRIPE_SECRET_KEY", "").strip()
SHOP_STRIPE_WEBHOOK_SECRET = env.str("SHOP_STRIPE_WEBHOOK_SECRET", "").strip()
SHOP_STRIPE_API_BASE = env.str("SHOP_STRIPE_API_BASE", "").strip().rstrip("/")
# Stripe budgets reads. At this interval a quiet shop uses under a third of the smallest budget.
SHOP_STRIPE_POLL_SECONDS = seconds("SHOP_STRIPE_POLL_SECONDS", 900)

SHOP_SANDBOX_LIMIT = checked("SHOP_SANDBOX_LIMIT", "50000", up_to(10**12), "an amount")
SHOP_SANDBOX_FAILURE_RATE = number("SHOP_SANDBOX_FAILURE_RATE", most=1)
SHOP_SANDBOX_LATENCY_MS = number("SHOP_SANDBOX_LATENCY_MS", most=3_600_000)
