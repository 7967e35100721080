import django.db.models.deletion
from django.db import migrations, models

from shop.db import clock
from shop.values.money import MoneyField

STATUSES = ["unread", "inquiry", "open", "won", "lost", "closed"]
# Django's own operations would copy the whole table seven times on SQLite.
IN_PLACE = [
    "ALTER TABLE payments_payment RENAME COLUMN owed TO promised",
    *(
        f"ALTER TABLE payments_payment ADD COLUMN {n} bigint NOT NULL DEFAULT 0 CHECK ({n} >= 0)"
        for n in ("under_way", "withdrawn", "set_apart")
    ),
]


class Migration(migrations.Migration):
    dependencies = [("payments", "0001_initial")]

    operations = [
        migrations.RunSQL(
            IN_PLACE,
            state_operations=[
                migrations.RemoveConstraint("payment", "owed_within_amount"),
                migrations.RemoveConstraint("payment", "only_a_charge_is_owed_back"),
                migrations.RenameField("payment", "owed", "promised"),
                migrations.AlterField("payment", "promised", MoneyField(default=0)),
                migrations.AddField("payment", "under_way", MoneyField(default=0)),
                migrations.AddField("payment", "withdrawn", MoneyField("charged back", default=0)),
                migrations.AddField("payment", "set_apart", MoneyField(default=0)),
                migrations.AddConstraint(
                    "payment",
                    models.CheckConstraint(
                        condition=models.Q(promised__lte=models.F("amount")), name="owed_within_amount"
                    ),
                ),
                migrations.AddConstraint(
                    "payment",
                    models.CheckConstraint(
                        condition=models.Q(charged=True) | models.Q(promised=0),
                        name="only_a_charge_is_owed_back",
                    ),
                ),
            ],
        ),
        migrations.AddField("payment", "charged_at", models.DateTimeField(blank=True, null=True)),
        migrations.AddField("dispute", "detail", models.TextField(blank=True)),
        migrations.AddField(
            "dispute",
            "status",
            models.CharField(
                choices=[(each, each.title()) for each in STATUSES], default="unread", max_length=7
            ),
        ),
        migrations.RemoveIndex("notice", "notices_to_read"),
        migrations.RenameModel("Notice", "GatewayEvent"),
        migrations.AddField(
            "gatewayevent",
            "gateway",
            models.CharField(default="stripe", max_length=20),
            preserve_default=False,
        ),
        migrations.AddIndex(
            "gatewayevent",
            models.Index(
                condition=models.Q(read_at__isnull=False),
                fields=["read_at"],
                name="gateway_events_to_read",
            ),
        ),
        migrations.CreateModel(
            name="Movement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("refund", "Refund"), ("chargeback", "Chargeback")], max_length=10
                    ),
                ),
                (
                    "amount",
                    models.BigIntegerField(
                        help_text="Negative to the buyer, positive if it came back."
                    ),
                ),
                ("reference", models.CharField(blank=True, max_length=255)),
                ("at", models.DateTimeField(db_index=True, default=clock.now)),
                (
                    "payment",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="movements",
                        to="payments.payment",
                    ),
                ),
            ],
            options={"default_permissions": ()},
        ),
    ]
