import shop.db.clock
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('inventory', '0004_parcels'),
    ]

    operations = [
        migrations.CreateModel(
            name='Restocking',
            fields=[
                ('state', models.CharField(choices=[('open', 'Open'), ('done', 'Done'), ('refused', 'Refused'), ('undone', 'Undone')], default='open', max_length=8)),
                ('refusal_code', models.CharField(blank=True, max_length=32)),
                ('detail', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=shop.db.clock.now)),
                ('return_id', models.UUIDField(primary_key=True, serialize=False)),
                ('order_id', models.UUIDField()),
                ('items', models.JSONField()),
                ('units', models.PositiveBigIntegerField(default=0, help_text='How many went back on sale.')),
            ],
            options={
                'default_permissions': (),
            },
        ),
    ]
