import django.db.models.deletion
import django.db.models.expressions
import django.db.models.functions.text
import django.utils.timezone
import orders.models
import shop.values.ids
import shop.values.money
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
            name='JournalEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('order_id', models.UUIDField(db_index=True)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('step', models.CharField(blank=True, max_length=32)),
                ('action', models.CharField(max_length=32)),
                ('outcome', models.CharField(max_length=16)),
                ('detail', models.TextField(blank=True)),
                ('actor', models.TextField(blank=True)),
            ],
            options={
                'verbose_name_plural': 'journal entries',
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='AuditRun',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('status', models.CharField(choices=[('running', 'Running'), ('finished', 'Finished'), ('failed', 'Failed')], default='running', max_length=8)),
                ('started_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('updated_at', models.DateTimeField(default=django.utils.timezone.now, verbose_name='last progress')),
                ('gateway_since', models.DateTimeField(verbose_name='gateway compared since')),
                ('orders_checked', models.PositiveBigIntegerField(default=0)),
                ('finding_count', models.PositiveBigIntegerField(default=0, verbose_name='findings')),
                ('findings', models.JSONField(default=list)),
                ('error', models.TextField(blank=True)),
            ],
            options={
                'verbose_name': 'audit',
                'default_permissions': ('view',),
                'constraints': [models.UniqueConstraint(condition=models.Q(('status', 'running')), fields=('status',), name='one_audit_at_a_time')],
            },
        ),
        migrations.CreateModel(
            name='Order',
            fields=[
                ('number', models.BigAutoField(primary_key=True, serialize=False)),
                ('id', models.UUIDField(editable=False, unique=True)),
                ('status', models.CharField(choices=[('pending', 'Pending'), ('reserved', 'Reserved'), ('paid', 'Paid'), ('confirmed', 'Confirmed'), ('compensating', 'Compensating'), ('cancelled', 'Cancelled')], default='pending', max_length=12)),
                ('reason_code', models.CharField(blank=True, max_length=32, verbose_name='reason')),
                ('reason', models.TextField(blank=True, verbose_name='reason in words')),
                ('action_url', models.TextField(blank=True)),
                ('settled_at', models.DateTimeField(blank=True, null=True)),
                ('traceparent', models.CharField(blank=True, max_length=55)),
                ('steps', models.JSONField(default=list)),
                ('step', models.CharField(blank=True, help_text='What runs next, if anything.', max_length=32)),
                ('undos', models.JSONField(blank=True, default=dict)),
                ('attempts', models.PositiveIntegerField(default=0)),
                ('failing_since', models.DateTimeField(blank=True, null=True)),
                ('due_at', models.DateTimeField(blank=True, null=True)),
                ('token', models.UUIDField(blank=True, null=True)),
                ('straggling', models.BooleanField(default=False)),
                ('lost_leases', models.PositiveIntegerField(default=0)),
                ('woken', models.BooleanField(default=False)),
                ('cancel_requested', models.BooleanField(default=False)),
                ('needs_attention', models.BooleanField(default=False)),
                ('attention', models.TextField(blank=True, verbose_name='why it needs attention')),
                ('flagged', models.BooleanField(default=False)),
                ('caller', models.TextField(help_text='The API key, staff member or visitor that placed it.')),
                ('network', models.CharField(blank=True, help_text="A keyed hash of a visitor's IP address.", max_length=32)),
                ('idempotency_key', models.CharField(blank=True, max_length=255)),
                ('fingerprint', models.CharField(blank=True, max_length=64)),
                ('secret', models.CharField(default=orders.models.new_secret, max_length=32)),
                ('origin', models.TextField(help_text='The address that the shop was served at.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('customer', models.CharField(blank=True, max_length=255)),
                ('email', models.EmailField(max_length=254)),
                ('address', models.JSONField()),
                ('items', models.JSONField()),
                ('payment_method', models.CharField(blank=True, max_length=255)),
                ('shipping_method', models.CharField(blank=True, max_length=64)),
                ('coupon', models.CharField(blank=True, max_length=64)),
                ('points', models.PositiveBigIntegerField(default=0)),
                ('currency', models.CharField(max_length=3)),
                ('subtotal', shop.values.money.MoneyField()),
                ('discount', shop.values.money.MoneyField(default=0)),
                ('shipping', shop.values.money.MoneyField(default=0)),
                ('tax', shop.values.money.MoneyField(default=0)),
                ('tax_included', models.BooleanField(default=False, help_text='The prices hold the tax already.')),
                ('total', shop.values.money.MoneyField()),
                ('delivery_status', models.CharField(blank=True, choices=[('dispatched', 'Dispatched'), ('delivered', 'Delivered')], max_length=10)),
                ('tracking_number', models.CharField(blank=True, max_length=100)),
            ],
            options={
                'permissions': [('cancel_order', 'Can cancel orders'), ('retry_order', 'Can retry orders'), ('settle_order', 'Can settle refunds by hand'), ('return_order', 'Can refund returns'), ('export_order', 'Can export orders')],
                'default_permissions': ('add', 'view'),
                'indexes': [models.Index(condition=models.Q(('due_at__isnull', False)), fields=['due_at'], name='sagas_due'), models.Index(condition=models.Q(('token__isnull', False)), fields=['token'], name='sagas_claimed'), models.Index(condition=models.Q(('needs_attention', True)), fields=['number'], name='sagas_needing_attention'), models.Index(fields=['status', 'number'], name='orders_by_status'), models.Index(condition=models.Q(('customer', ''), _negated=True), fields=['customer'], name='orders_by_customer'), models.Index(django.db.models.functions.text.Lower('email'), name='orders_by_email'), models.Index(condition=models.Q(('reason_code', ''), _negated=True), fields=['reason_code', 'number'], name='orders_by_reason')],
                'constraints': [models.CheckConstraint(condition=models.Q(('due_at__isnull', False), models.Q(('status__in', ['confirmed', 'cancelled']), ('step', '')), _connector='OR'), name='an_unsettled_saga_is_due'), models.UniqueConstraint(condition=models.Q(('idempotency_key', ''), _negated=True), fields=('caller', 'idempotency_key'), name='one_order_a_key'), models.CheckConstraint(condition=models.Q(models.Q(('tax_included', True), ('total', django.db.models.expressions.CombinedExpression(django.db.models.expressions.CombinedExpression(models.F('subtotal'), '-', models.F('discount')), '+', models.F('shipping')))), models.Q(('tax_included', False), ('total', django.db.models.expressions.CombinedExpression(django.db.models.expressions.CombinedExpression(django.db.models.expressions.CombinedExpression(models.F('subtotal'), '-', models.F('discount')), '+', models.F('shipping')), '+', models.F('tax')))), _connector='OR'), name='totals_add_up')],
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
                'indexes': [models.Index(condition=models.Q(('relayed', False)), fields=['id'], name='orders_outbox_waiting')],
            },
        ),
        migrations.CreateModel(
            name='Return',
            fields=[
                ('id', models.UUIDField(help_text='Comes with the form, so it counts once.', primary_key=True, serialize=False)),
                ('amount', shop.values.money.MoneyField()),
                ('restock', models.JSONField(default=dict, help_text='Units by SKU.')),
                ('reason', models.TextField()),
                ('actor', models.TextField()),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('order', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='returns', to='orders.order')),
            ],
            options={
                'default_permissions': (),
            },
        ),
    ]
