from backoffice.imports.command import ImportCommand


class Command(ImportCommand):
    help = "Adds and updates products from a CSV or XLSX file, or a Shopify or WooCommerce export."
    kind = "products"
