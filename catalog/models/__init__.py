from catalog.models.history import ImportedChange
from catalog.models.images import Image
from catalog.models.products import (
    STANDARD_TAX_CLASS,
    Format,
    Product,
    ProductGroup,
    currency_changed,
    shop_currency,
)
from catalog.models.rates import ShippingMethod, TaxRate, validate_countries, validate_country
from catalog.models.tiles import Category, Placement, Tile
from catalog.models.uploads import Upload, UploadContent

__all__ = [
    "STANDARD_TAX_CLASS",
    "Category",
    "Format",
    "Image",
    "ImportedChange",
    "Placement",
    "Product",
    "ProductGroup",
    "ShippingMethod",
    "TaxRate",
    "Tile",
    "Upload",
    "UploadContent",
    "currency_changed",
    "shop_currency",
    "validate_countries",
    "validate_country",
]
