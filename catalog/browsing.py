"""Products as the storefront shows them."""
