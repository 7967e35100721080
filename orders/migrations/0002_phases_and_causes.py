"""An order becomes one saga among others, and its attention a row for each cause."""

import django.utils.timezone
from django.db import migrations, models
from django.db.models import Case, Value, When

import shop.values.ids
from shop.db.schema import AddColumn

REFUSED_AT = {
    "out_of_stock": "reserve_stock",
    "coupon_refused": "redeem_coupon",
    "points_refused": "spend_points",
    "payment_declined": "charge",
    "payment_expired": "charge",
    "shipping_refused": "create_shipment",
}


def set_phases(apps, schema_editor):
    """Every row starts as done, so that the confirmed ones need no writing."""
    orders = apps.get_model("orders", "Order").objects.using(schema_editor.connection.alias)
    step = Case(*(When(reason_code=c, then=Value(s)) for c, s in REFUSED_AT.items()), default=Value(""))
    orders.filter(status="cancelled").update(phase="undone", stopped_at=step)
    orders.filter(status="compensating").update(phase="compensating", stopped_at=step)
    orders.filter(status__in=["pending", "reserved", "paid"]).update(phase="running")

    paying = orders.filter(status="reserved", step="charge")
    paying.filter(attempts__gt=0, failing_since=None, action_url="").update(awaiting="provider")
    paying.exclude(action_url="").update(awaiting="buyer")


def cause_of(message, flagged):
    if not flagged:
        return "undo:" + message.removeprefix("Cannot undo ").partition(".")[0]
    if message.startswith("The buyer's bank disputes"):
        return "dispute"
    return "outside_refund" if message.endswith("not by this shop.") else "refund"


def list_causes(apps, schema_editor):
    alias, Attention = schema_editor.connection.alias, apps.get_model("orders", "Attention")
    needy = apps.get_model("orders", "Order").objects.using(alias).filter(needs_attention=True)
    Attention.objects.using(alias).bulk_create(
        (
            Attention(saga_id=id, cause=cause_of(message, flagged), message=message, flagged=flagged)
            for id, message, flagged in needy.values_list("id", "attention", "flagged")
        ),
        batch_size=1000,
    )


class Migration(migrations.Migration):
    dependencies = [("orders", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="Attention",
            fields=[
                ("id", models.UUIDField(default=shop.values.ids.new_id, primary_key=True, serialize=False)),
                ("saga_id", models.UUIDField()),
                ("cause", models.CharField(max_length=300)),
                ("message", models.TextField()),
                ("flagged", models.BooleanField(default=False)),
                ("raised_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("alerted", models.BooleanField(default=False)),
            ],
            options={
                "abstract": False,
                "default_permissions": (),
                "constraints": [models.UniqueConstraint(fields=("saga_id", "cause"), name="orders_cause_once")],
            },
        ),
        migrations.RunPython(list_causes),
        migrations.RemoveField("order", "attention"),
        migrations.RemoveField("order", "flagged"),
        migrations.RenameField("journalentry", "order_id", "saga_id"),
        migrations.RemoveIndex("order", "sagas_due"),
        migrations.RemoveIndex("order", "sagas_claimed"),
        migrations.RemoveIndex("order", "sagas_needing_attention"),
        migrations.RemoveConstraint("order", "an_unsettled_saga_is_due"),
        AddColumn("order", "phase", models.CharField(default="done", max_length=12)),
        AddColumn("order", "awaiting", models.CharField(blank=True, max_length=8)),
        AddColumn("order", "stopped_at", models.CharField(blank=True, max_length=32)),
        AddColumn("order", "data", models.JSONField(blank=True, default=dict)),
        AddColumn("order", "without_undo", models.JSONField(blank=True, default=list)),
        migrations.RunPython(set_phases),
        # Defaults and choices are not in the database, but SQLite would copy the table for each.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField("order", "id", models.UUIDField(default=shop.values.ids.new_id, editable=False, unique=True)),
                migrations.AlterField(
                    "order",
                    "phase",
                    models.CharField(
                        choices=[("running", "Running"), ("compensating", "Compensating"), ("done", "Done"), ("undone", "Undone")],
                        default="running",
                        max_length=12,
                    ),
                ),
            ]
        ),
        migrations.AddConstraint(
            "order",
            models.CheckConstraint(
                condition=models.Q(("due_at__isnull", False), models.Q(("phase__in", ["done", "undone"]), ("step", "")), _connector="OR"),
                name="orders_order_is_due_or_settled",
            ),
        ),
        migrations.AddIndex("order", models.Index(condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="order_due")),
        migrations.AddIndex("order", models.Index(condition=models.Q(("token__isnull", False)), fields=["token"], name="order_held")),
        migrations.AddIndex("order", models.Index(condition=models.Q(("needs_attention", True)), fields=["number"], name="order_needy")),
    ]
