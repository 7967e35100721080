from django.db import migrations, models

import shop.db.clock

# Both start empty, so this is quick. Workers fill them.
TEXT_INDEX = {
    "sqlite": [
        """CREATE VIRTUAL TABLE orders_search USING fts5(
            text, content='', columnsize=0, detail=none, tokenize='trigram case_sensitive 1')""",
        """CREATE TRIGGER orders_entry_added AFTER INSERT ON orders_searchentry BEGIN
            INSERT INTO orders_search (rowid, text) VALUES (new.number, new.text); END""",
        """CREATE TRIGGER orders_entry_changed AFTER UPDATE ON orders_searchentry
            WHEN old.text != new.text BEGIN
            INSERT INTO orders_search (orders_search, rowid, text)
            VALUES ('delete', old.number, old.text);
            INSERT INTO orders_search (rowid, text) VALUES (new.number, new.text); END""",
        """CREATE TRIGGER orders_entry_removed AFTER DELETE ON orders_searchentry BEGIN
            INSERT INTO orders_search (orders_search, rowid, text)
            VALUES ('delete', old.number, old.text); END""",
    ],
    # pg_trgm would do, but not every server has it, and not every role may create it.
    "postgresql": [
        """CREATE FUNCTION orders_trigrams(words text) RETURNS text[]
            LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE COST 10000 AS
            $$ SELECT ARRAY(SELECT substr(words, n, 3) FROM generate_series(1, length(words) - 2) n) $$""",
        """CREATE INDEX orders_by_trigram ON orders_searchentry
            USING gin ((orders_trigrams(text) COLLATE "C")) WITH (gin_pending_list_limit = 1024)""",
    ],
}


def create_text_index(apps, schema_editor):
    for statement in TEXT_INDEX[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("orders", "0010_pages_and_erasures")]

    operations = [
        migrations.CreateModel(
            name="SearchEntry",
            fields=[
                ("number", models.BigIntegerField(primary_key=True, serialize=False)),
                ("text", models.TextField()),
            ],
            options={"default_permissions": ()},
        ),
        migrations.CreateModel(
            name="SearchProgress",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("complete_to", models.BigIntegerField()),
            ],
            options={"default_permissions": ()},
        ),
        migrations.RunPython(create_text_index),
        migrations.CreateModel(
            name="Waiver",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=32, unique=True)),
                ("what", models.TextField()),
                ("reason", models.TextField()),
                ("actor", models.TextField(verbose_name="by")),
                ("at", models.DateTimeField(default=shop.db.clock.now)),
            ],
            options={"verbose_name": "set-up waiver", "default_permissions": ("add", "delete", "view")},
        ),
    ]
