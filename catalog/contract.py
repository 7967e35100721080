"""What other code may ask of the catalog."""

from catalog import uploads
from catalog.browsing import Offer, Page, browse, destinations, offers
from catalog.importing import all_listings, save_listings, stored_listings
from catalog.prices import Listing, Method, PriceList, Tax, add_products, price_list

__all__ = [
    "Listing",
    "Method",
    "Offer",
    "Page",
    "PriceList",
    "Tax",
    "add_products",
    "all_listings",
    "browse",
    "destinations",
    "offers",
    "price_list",
    "save_listings",
    "stored_listings",
    "uploads",
]
