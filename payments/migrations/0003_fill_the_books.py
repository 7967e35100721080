"""Stored disputes have no status. Each counts as withdrawn until its payment is read again."""

from django.db import migrations
from django.db.models import F, OuterRef, Subquery, Sum
from django.utils import timezone

BOOK_REFUNDS = """
    INSERT INTO payments_movement (payment_id, kind, amount, reference, at)
    SELECT payment_id, 'refund', -amount, reference, created_at
    FROM payments_refund WHERE status = 'succeeded'
"""


def fill(apps, schema_editor):
    payments, refunds, disputes, events = (
        apps.get_model("payments", name).objects.using(schema_editor.connection.alias)
        for name in ("Payment", "Refund", "Dispute", "GatewayEvent")
    )
    payments.filter(charged=True).update(charged_at=F("created_at"))
    open_refunds = refunds.filter(status__in=["requested", "pending"])
    for column, rows in {"under_way": open_refunds, "withdrawn": disputes}.items():
        total = rows.filter(payment=OuterRef("pk")).values("payment").annotate(n=Sum("amount"))
        payments.filter(pk__in=rows.values("payment")).update(
            **{column: Subquery(total.values("n"))}
        )
    disputed = disputes.values_list("reference", "payment__gateway", "payment__reference")
    events.bulk_create(
        events.model(id=id, gateway=gateway, reference=reference, read_at=timezone.now())
        for id, gateway, reference in disputed
    )


class Migration(migrations.Migration):
    dependencies = [("payments", "0002_disputes_and_movements")]

    operations = [migrations.RunPython(fill), migrations.RunSQL(BOOK_REFUNDS)]
