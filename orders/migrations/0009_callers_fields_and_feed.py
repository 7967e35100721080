"""An order keeps its caller's own fields, and the outbox becomes a feed."""

from django.db import migrations, models
from django.db.models import Q

TEXTS = {"phone": 40, "reference": 255, "gateway_customer": 255, "return_url": None}


def add_text(name, length):
    """Django's own operation would copy the whole table on SQLite."""
    kind = f"varchar({length})" if length else "text"
    field = (models.CharField if length else models.TextField)(blank=True, max_length=length)
    return migrations.RunSQL(
        f"ALTER TABLE orders_order ADD COLUMN {name} {kind} NOT NULL DEFAULT ''",
        f"ALTER TABLE orders_order DROP COLUMN {name}",
        state_operations=[migrations.AddField("order", name, field)],
    )


class Migration(migrations.Migration):
    dependencies = [("orders", "0008_taxes_and_invoices")]

    operations = [
        *(add_text(name, length) for name, length in TEXTS.items()),
        migrations.AddField("order", "metadata", models.JSONField(blank=True, null=True)),
        migrations.AddField("order", "updated_at", models.DateTimeField(blank=True, null=True)),
        migrations.AddIndex(
            "order", models.Index(condition=~Q(reference=""), fields=["reference"], name="orders_by_reference")
        ),
        migrations.AddIndex("order", models.Index(fields=["created_at"], name="orders_by_time")),
        migrations.CreateModel(
            "Feed",
            [
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("last", models.BigIntegerField(default=0)),
                ("pruned_to", models.BigIntegerField(default=0)),
            ],
            options={"default_permissions": ()},
        ),
        migrations.AddField("outboxevent", "position", models.BigIntegerField(blank=True, null=True)),
        migrations.AddIndex(
            "outboxevent",
            models.Index(condition=Q(position=None), fields=["occurred_at", "id"], name="feed_unnumbered"),
        ),
        migrations.AddConstraint(
            "outboxevent",
            models.UniqueConstraint(
                condition=Q(position__isnull=False), fields=("position",), name="feed_positions"
            ),
        ),
    ]
