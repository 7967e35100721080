from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('shipping', '0004_parcels'),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name='shipment',
            name='shipments_by_tracking',
        ),
        migrations.RemoveField(
            model_name='shipment',
            name='dispatched_by',
        ),
        migrations.RemoveField(
            model_name='shipment',
            name='tracking_number',
        ),
    ]
