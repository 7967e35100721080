"""An order keeps its caller's own fields, and the outbox becomes a feed."""

from django.db import migrations, models
from django.db.models import Q

from shop.db.schema import AddColumn


class Migration(migrations.Migration):
    dependencies = [("orders", "0008_taxes_and_invoices")]

    operations = [
        AddColumn("order", "phone", models.CharField(blank=True, max_length=40)),
        AddColumn("order", "reference", models.CharField(blank=True, max_length=255)),
        AddColumn("order", "gateway_customer", models.CharField(blank=True, max_length=255)),
        AddColumn("order", "return_url", models.TextField(blank=True)),
        AddColumn("order", "metadata", models.JSONField(blank=True, null=True)),
        AddColumn("order", "updated_at", models.DateTimeField(blank=True, null=True)),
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
