from backoffice.imports.command import ImportCommand


class Command(ImportCommand):
    help = "Adds and updates products from a file's sku, name, price and description columns."
    kind = "products"
