from django.db import migrations

RENAMED = {
    "payments.tasks.poll_stripe": "payments.stripe.tasks.poll_events",
    "payments.tasks.read_stripe_notices": "payments.tasks.read_gateway_events",
}


def rename(apps, schema_editor):
    tasks = apps.get_model("django_celery_beat", "PeriodicTask").objects
    tasks = tasks.using(schema_editor.connection.alias)
    for old, new in RENAMED.items():
        tasks.filter(name=new).delete()  # a new beat may have got there first
        tasks.filter(task=old).update(task=new)
        tasks.filter(name=old).update(name=new)


class Migration(migrations.Migration):
    dependencies = [("django_celery_beat", "0019_alter_periodictasks_options")]

    operations = [migrations.RunPython(rename)]
