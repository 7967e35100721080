from pathlib import Path

from django.conf import settings
from django.db import migrations, models, transaction

import shop.db.clock

# Each is a list of words between spaces, which `catalog.words` has already made.
TEXT_INDEX = {
    "sqlite": [
        """CREATE VIRTUAL TABLE catalog_search USING fts5(
            name_words, words, content='', columnsize=0, detail=column, tokenize=ascii,
            prefix='1 2 3')""",
        """CREATE TRIGGER catalog_tile_added AFTER INSERT ON catalog_tile BEGIN
            INSERT INTO catalog_search (rowid, name_words, words)
            VALUES (new.id, new.name_words, new.words); END""",
        """CREATE TRIGGER catalog_tile_removed AFTER DELETE ON catalog_tile BEGIN
            INSERT INTO catalog_search (catalog_search, rowid, name_words, words)
            VALUES ('delete', old.id, old.name_words, old.words); END""",
    ],
    "postgresql": [
        f"CREATE INDEX tiles_by_{column} ON catalog_tile "
        f"USING gin (array_to_tsvector(string_to_array({column}, ' ')))"
        for column in ("name_words", "words")
    ],
}


def create_text_index(apps, schema_editor):
    for statement in TEXT_INDEX[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


def move_images(apps, schema_editor):
    """Their files are stripped of metadata and resized later: by a worker, or when first asked for."""
    alias = schema_editor.connection.alias
    products, Image = apps.get_model("catalog", "Product").objects, apps.get_model("catalog", "Image")
    stored = products.using(alias).exclude(image="").values_list("pk", "image")
    names = {pk: Path(path).name for pk, path in stored}
    images = [Image(product_id=pk, name=name, state="raw") for pk, name in names.items()]
    Image.objects.using(alias).bulk_create(images, batch_size=1000)
    if products.using(alias).exists():  # or this is a new database, and the files are not its own
        transaction.on_commit(lambda: delete_cleared(set(names.values())), using=alias)


def delete_cleared(in_use):
    """An image that was cleared or replaced used to leave its file behind."""
    for path in Path(settings.MEDIA_ROOT, "products").glob("*.*"):
        if path.suffix.lower() in (".gif", ".jpeg", ".jpg", ".png", ".webp") and path.name not in in_use:
            path.unlink()


class Migration(migrations.Migration):
    dependencies = [("catalog", "0002_groups_images_and_tiles")]

    operations = [
        migrations.AlterField(
            model_name="image",
            name="due_at",
            field=models.DateTimeField(default=shop.db.clock.now),
        ),
        migrations.RunPython(create_text_index),
        migrations.RunPython(move_images),
    ]
