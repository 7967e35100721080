"""What other code may ask of the catalog."""

from catalog import uploads
from catalog.articles import (
    Article,
    Category,
    Description,
    Offer,
    Picture,
    article,
    article_of,
    labels,
    offers,
    trail,
    unknown_skus,
)
from catalog.browsing import Page, Tile, browse, destinations, menu, taxed_countries
from catalog.categories import tidy_categories
from catalog.finding import find_products, skus_on_sale
from catalog.image_files import LIMITS as IMAGE_LIMITS
from catalog.image_files import small_png
from catalog.images import MAX_IMAGES, ImageLink, image_file, image_links, link_images
from catalog.importing import Edit, Overtaken, all_values, same_images, save_edits, stored_values
from catalog.models import Format
from catalog.models.images import MAX_ALT_LENGTH, MAX_URL_LENGTH
from catalog.models.products import (
    MAX_DESCRIPTION_LENGTH,
    MAX_GRAMS,
    MAX_HANDLE_LENGTH,
    MAX_NAME_LENGTH,
    validate_handle,
)
from catalog.options import read_options, write_options
from catalog.prices import (
    Listing,
    Method,
    PriceList,
    Tax,
    price_list,
    taxed_by_region,
    ways_of_taxing,
)
from catalog.seeding import add_group, add_products, add_rates
from catalog.stockroom import Count, Stockroom, use_stockroom

__all__ = [
    "IMAGE_LIMITS",
    "MAX_ALT_LENGTH",
    "MAX_DESCRIPTION_LENGTH",
    "MAX_GRAMS",
    "MAX_HANDLE_LENGTH",
    "MAX_IMAGES",
    "MAX_NAME_LENGTH",
    "MAX_URL_LENGTH",
    "Article",
    "Category",
    "Count",
    "Description",
    "Edit",
    "Format",
    "ImageLink",
    "Listing",
    "Method",
    "Offer",
    "Overtaken",
    "Page",
    "Picture",
    "PriceList",
    "Stockroom",
    "Tax",
    "Tile",
    "add_group",
    "add_products",
    "add_rates",
    "all_values",
    "article",
    "article_of",
    "browse",
    "destinations",
    "find_products",
    "image_file",
    "image_links",
    "labels",
    "link_images",
    "menu",
    "offers",
    "price_list",
    "read_options",
    "same_images",
    "save_edits",
    "skus_on_sale",
    "small_png",
    "stored_values",
    "taxed_by_region",
    "taxed_countries",
    "tidy_categories",
    "trail",
    "unknown_skus",
    "uploads",
    "use_stockroom",
    "validate_handle",
    "ways_of_taxing",
    "write_options",
]
