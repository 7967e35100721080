"""An order shows what has been refunded, and knows what its returns need."""

from django.db import migrations, models
from django.db.models import Count, F, OuterRef, Subquery, Sum

import shop.values.money
from shop.db.schema import AddColumn


def fill_in(apps, schema_editor):
    def rows(model):
        return apps.get_model("orders", model).objects.using(schema_editor.connection.alias)

    orders = rows("Order")
    orders.filter(points__gt=F("discount")).update(points_on_shipping=F("points") - F("discount"))
    refunds = rows("JournalEntry").filter(
        step="charge", action="undo", outcome="done", detail__startswith="Refunded"
    )
    orders.filter(id__in=refunds.values("saga_id")).update(refunded=F("total"))
    returns = rows("Return").filter(order=OuterRef("pk")).values("order")
    orders.filter(pk__in=rows("Return").values("order")).update(
        refunded=Subquery(returns.annotate(total=Sum("amount")).values("total")),
        return_count=Subquery(returns.annotate(count=Count("pk")).values("count")),
    )


class Migration(migrations.Migration):
    dependencies = [("orders", "0004_one_clock")]

    operations = [
        AddColumn("order", "points_on_shipping", models.PositiveBigIntegerField(default=0)),
        AddColumn("order", "refunded", shop.values.money.MoneyField(default=0)),
        AddColumn("order", "return_count", models.PositiveIntegerField(default=0)),
        migrations.RunPython(fill_in),
    ]
