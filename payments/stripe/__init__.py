"""Stripe. A process loads its SDK only when it first needs it."""
