import django.utils.timezone
import shop.values.ids
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='InboxEvent',
            fields=[
                ('event_id', models.UUIDField(primary_key=True, serialize=False)),
                ('batch', models.UUIDField()),
                ('received_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'abstract': False,
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='OutboxEvent',
            fields=[
                ('type', models.CharField(max_length=40)),
                ('order_id', models.UUIDField()),
                ('data', models.JSONField(default=dict)),
                ('occurred_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('traceparent', models.CharField(blank=True, max_length=55)),
                ('id', models.UUIDField(default=shop.values.ids.new_id, primary_key=True, serialize=False)),
                ('relayed', models.BooleanField(default=False)),
            ],
            options={
                'abstract': False,
                'default_permissions': (),
                'indexes': [models.Index(condition=models.Q(('relayed', False)), fields=['id'], name='shipping_outbox_waiting')],
            },
        ),
        migrations.CreateModel(
            name='Shipment',
            fields=[
                ('order_id', models.UUIDField(primary_key=True, serialize=False)),
                ('state', models.CharField(choices=[('open', 'Open'), ('done', 'Done'), ('refused', 'Refused'), ('undone', 'Undone')], default='open', max_length=8)),
                ('refusal_code', models.CharField(blank=True, max_length=32)),
                ('detail', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('status', models.CharField(choices=[('created', 'Created'), ('ready', 'Ready'), ('refused', 'Refused'), ('cancelled', 'Cancelled'), ('dispatched', 'Dispatched'), ('delivered', 'Delivered')], default='created', max_length=10)),
                ('order_number', models.BigIntegerField(blank=True, null=True)),
                ('address', models.JSONField(default=dict)),
                ('items', models.JSONField(default=list)),
                ('method', models.TextField(blank=True)),
                ('tracking_number', models.CharField(blank=True, max_length=100)),
                ('dispatched_at', models.DateTimeField(blank=True, null=True)),
                ('dispatched_by', models.TextField(blank=True)),
                ('delivered_at', models.DateTimeField(blank=True, null=True)),
            ],
            options={
                'permissions': [('dispatch_shipment', 'Can dispatch shipments and mark them delivered')],
                'default_permissions': ('view',),
                'indexes': [models.Index(fields=['status', 'order_id'], name='shipments_by_status'), models.Index(fields=['order_number'], name='shipments_by_number'), models.Index(condition=models.Q(('tracking_number', ''), _negated=True), fields=['tracking_number'], name='shipments_by_tracking')],
                'constraints': [models.CheckConstraint(condition=models.Q(('dispatched_at', None), ('state', 'done'), _connector='OR'), name='a_dispatched_shipment_stands')],
            },
        ),
    ]
