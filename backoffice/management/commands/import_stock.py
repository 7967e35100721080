from backoffice.imports.command import ImportCommand


class Command(ImportCommand):
    help = "Sets the units on hand from a file's sku and stock columns."
    kind = "stock"
