import shop.db.clock
import shop.values.money
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('payments', '0004_one_clock'),
    ]

    operations = [
        migrations.CreateModel(
            name='Debt',
            fields=[
                ('state', models.CharField(choices=[('open', 'Open'), ('done', 'Done'), ('refused', 'Refused'), ('undone', 'Undone')], default='open', max_length=8)),
                ('refusal_code', models.CharField(blank=True, max_length=32)),
                ('detail', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=shop.db.clock.now)),
                ('return_id', models.UUIDField(primary_key=True, serialize=False)),
                ('amount', shop.values.money.MoneyField()),
            ],
            options={
                'default_permissions': (),
            },
        ),
    ]
