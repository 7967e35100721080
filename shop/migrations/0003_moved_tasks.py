"""Beat's schedule and waiting deliveries follow the code that has moved."""

from django.db import migrations

MOVED = {
    "orders.saga.chains.dispatch": "saga.chains.dispatch",
    "orders.imports.tasks.run_imports": "backoffice.imports.tasks.run_imports",
    "orders.imports.tasks.prune_uploads": "backoffice.imports.tasks.prune_uploads",
}


def rename_tasks(apps, schema_editor):
    tasks = apps.get_model("django_celery_beat", "PeriodicTask").objects.using(schema_editor.connection.alias)
    for old, new in MOVED.items():
        tasks.filter(name=new).delete()  # a new beat may have got there first
        tasks.filter(name=old).update(name=new)
        tasks.filter(task=old).update(task=new)


def hand_alerts_to_the_engine(apps, schema_editor):
    """It raises one for each cause of attention that it finds stored."""
    deliveries = apps.get_model("shop", "Delivery").objects.using(schema_editor.connection.alias)
    deliveries.filter(subscriber="alerts", status__in=["pending", "dead"]).update(status="delivered", error="")


class Migration(migrations.Migration):
    dependencies = [("shop", "0002_receipts"), ("django_celery_beat", "0001_initial")]

    operations = [migrations.RunPython(rename_tasks), migrations.RunPython(hand_alerts_to_the_engine)]
