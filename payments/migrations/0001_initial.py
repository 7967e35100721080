import django.db.models.deletion
import django.utils.timezone
import shop.values.ids
import shop.values.money
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Account',
            fields=[
                ('gateway', models.CharField(max_length=20, primary_key=True, serialize=False)),
                ('marker', models.UUIDField(default=uuid.uuid4)),
                ('polled_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('alerted_at', models.DateTimeField(blank=True, null=True)),
            ],
            options={
                'default_permissions': (),
            },
        ),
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
            name='Notice',
            fields=[
                ('id', models.CharField(help_text="The gateway's event id.", max_length=255, primary_key=True, serialize=False)),
                ('reference', models.CharField(max_length=255)),
                ('received_at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('read_at', models.DateTimeField(blank=True, help_text='When to read that payment.', null=True)),
            ],
            options={
                'default_permissions': (),
                'indexes': [models.Index(condition=models.Q(('read_at__isnull', False)), fields=['read_at'], name='notices_to_read')],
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
                'indexes': [models.Index(condition=models.Q(('relayed', False)), fields=['id'], name='payments_outbox_waiting')],
            },
        ),
        migrations.CreateModel(
            name='Payment',
            fields=[
                ('order_id', models.UUIDField(primary_key=True, serialize=False)),
                ('state', models.CharField(choices=[('open', 'Open'), ('done', 'Done'), ('refused', 'Refused'), ('undone', 'Undone')], default='open', max_length=8)),
                ('refusal_code', models.CharField(blank=True, max_length=32)),
                ('detail', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('gateway', models.CharField(blank=True, max_length=20)),
                ('reference', models.CharField(blank=True, max_length=255)),
                ('charge_reference', models.CharField(blank=True, help_text="The gateway's other name for it.", max_length=255, null=True)),
                ('amount', shop.values.money.MoneyField(default=0)),
                ('currency', models.CharField(blank=True, max_length=3)),
                ('charged', models.BooleanField(default=False)),
                ('void', models.BooleanField(default=False, help_text='It can never be paid.')),
                ('owed', shop.values.money.MoneyField(default=0, help_text='All that must go back, or has.')),
                ('refunded', shop.values.money.MoneyField(default=0)),
            ],
            options={
                'default_permissions': ('view',),
                'indexes': [models.Index(fields=['reference'], name='payments_by_reference'), models.Index(condition=models.Q(('charge_reference__isnull', False)), fields=['charge_reference'], name='payments_by_charge')],
                'constraints': [models.CheckConstraint(condition=models.Q(('owed__lte', models.F('amount'))), name='owed_within_amount'), models.CheckConstraint(condition=models.Q(('charged', True), ('owed', 0), _connector='OR'), name='only_a_charge_is_owed_back')],
            },
        ),
        migrations.CreateModel(
            name='Dispute',
            fields=[
                ('reference', models.CharField(max_length=255, primary_key=True, serialize=False)),
                ('amount', shop.values.money.MoneyField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('payment', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='disputes', to='payments.payment')),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Refund',
            fields=[
                ('id', models.UUIDField(default=shop.values.ids.new_id, help_text='Its key at the gateway.', primary_key=True, serialize=False)),
                ('kind', models.CharField(choices=[('gateway', 'Through the gateway'), ('outside', 'Made at the gateway, by someone else'), ('by_hand', 'By hand')], default='gateway', max_length=8)),
                ('status', models.CharField(choices=[('requested', 'Requested'), ('pending', 'Pending'), ('succeeded', 'Succeeded'), ('failed', 'Failed')], default='requested', max_length=9)),
                ('amount', shop.values.money.MoneyField()),
                ('reference', models.CharField(blank=True, max_length=255)),
                ('detail', models.TextField(blank=True)),
                ('actor', models.TextField(blank=True)),
                ('bounced', models.BooleanField(default=False, help_text='It failed after being pending.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('follow_at', models.DateTimeField(blank=True, null=True)),
                ('payment', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='refunds', to='payments.payment')),
            ],
            options={
                'default_permissions': ('view',),
                'indexes': [models.Index(condition=models.Q(('follow_at__isnull', False)), fields=['follow_at'], name='refunds_to_follow')],
            },
        ),
    ]
