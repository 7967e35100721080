from tests.storefront.conftest import buyer, shopper

__all__ = ["buyer", "shopper"]
