import django.utils.timezone
import shop.values.ids
import shop.models.webhooks
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Alert',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=32)),
                ('message', models.TextField()),
                ('event_id', models.UUIDField(blank=True, editable=False, null=True, unique=True)),
                ('raised_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('gathered', models.BooleanField(default=False, editable=False)),
                ('mailed_at', models.DateTimeField(blank=True, db_index=True, null=True)),
            ],
            options={
                'default_permissions': ('view',),
            },
        ),
        migrations.CreateModel(
            name='ApiKey',
            fields=[
                ('id', models.CharField(editable=False, max_length=150, primary_key=True, serialize=False, unique=True)),
                ('prefix', models.CharField(editable=False, max_length=8, unique=True)),
                ('hashed_key', models.CharField(editable=False, max_length=150)),
                ('created', models.DateTimeField(auto_now_add=True, db_index=True)),
                ('name', models.CharField(default=None, help_text='A free-form name for the API key. Need not be unique. 50 characters max.', max_length=50)),
                ('revoked', models.BooleanField(blank=True, default=False, help_text='If the API key is revoked, clients cannot use it anymore. (This cannot be undone.)')),
                ('expiry_date', models.DateTimeField(blank=True, help_text='Once API key expires, clients cannot use it anymore.', null=True, verbose_name='Expires')),
                ('scope', models.CharField(choices=[('read', 'read: view everything'), ('order', 'order: also quote, place and cancel'), ('manage', 'manage: everything')], default='order', max_length=8)),
            ],
            options={
                'verbose_name': 'API key',
                'verbose_name_plural': 'API keys',
                'ordering': ('-created',),
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Digest',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('error', models.TextField(blank=True, help_text='Why the last one reached nobody.')),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='WebhookEndpoint',
            fields=[
                ('id', models.UUIDField(default=shop.values.ids.new_id, editable=False, primary_key=True, serialize=False)),
                ('url', models.CharField(max_length=2000, validators=[shop.models.webhooks.validate_url], verbose_name='URL')),
                ('description', models.CharField(blank=True, max_length=200)),
                ('types', models.JSONField(blank=True, default=list, help_text='Empty for every type.')),
                ('secret', models.CharField(default=shop.models.webhooks.new_secret, editable=False, max_length=100)),
                ('enabled', models.BooleanField(default=True, help_text='Events that occur while it is disabled are never sent to it.')),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
            ],
        ),
        migrations.CreateModel(
            name='Delivery',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('type', models.CharField(max_length=40)),
                ('order_id', models.UUIDField()),
                ('data', models.JSONField(default=dict)),
                ('occurred_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('traceparent', models.CharField(blank=True, max_length=55)),
                ('event_id', models.UUIDField()),
                ('subscriber', models.CharField(max_length=64)),
                ('status', models.CharField(choices=[('pending', 'Pending'), ('delivered', 'Delivered'), ('dead', 'Dead letter'), ('discarded', 'Discarded')], default='pending', max_length=9)),
                ('attempts', models.PositiveIntegerField(default=0)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('error', models.TextField(blank=True)),
                ('history', models.TextField(blank=True, help_text='What operators did about it.')),
            ],
            options={
                'verbose_name_plural': 'deliveries',
                'permissions': [('replay_delivery', 'Can replay dead letters'), ('discard_delivery', 'Can discard dead letters')],
                'default_permissions': ('view',),
                'indexes': [models.Index(condition=models.Q(('status', 'pending')), fields=['subscriber', 'due_at'], name='deliveries_due'), models.Index(condition=models.Q(('status', 'dead')), fields=['id'], name='dead_letters')],
                'constraints': [models.UniqueConstraint(fields=('event_id', 'subscriber'), name='delivered_once')],
            },
        ),
    ]
