"""What buyers browse and search. Derived from the products, and written only by `catalog.tiles`."""

from django.db import models

from catalog.models.products import ProductGroup


class Tile(models.Model):
    """A product on sale by itself, or a group with a variant on sale.

    A migration gives the two columns of words the database's text index. On SQLite that rests on
    triggers, which a migration that alters this table must create again.
    """

    id = models.BigIntegerField(primary_key=True)  # of the product, or of the first such variant
    group = models.ForeignKey(ProductGroup, models.DO_NOTHING, null=True, db_constraint=False)
    sort_key = models.TextField()
    name_words = models.TextField()
    words = models.TextField()

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["sort_key", "id"], name="tiles_in_order")]


class Category(models.Model):
    """Buyers see it only while a tile is placed in it."""

    slug = models.TextField(primary_key=True)  # "clothing/tops"
    parent = models.TextField(db_index=True)  # "clothing", or empty at the top
    path = models.TextField()  # "Clothing > Tops"

    class Meta:
        default_permissions = ()


class Placement(models.Model):
    """A tile is placed in its products' categories, and in every category above those."""

    category = models.ForeignKey(Category, models.DO_NOTHING, db_constraint=False, db_index=False)
    tile = models.ForeignKey(Tile, models.DO_NOTHING, db_constraint=False)
    sort_key = models.TextField()

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["category", "sort_key", "tile"], name="placed_in_order")]
