"""The price list: products, shipping methods and tax rates."""
