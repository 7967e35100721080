import shop.db.clock
import shop.values.money
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('promotions', '0003_one_clock'),
    ]

    operations = [
        migrations.CreateModel(
            name='Settlement',
            fields=[
                ('state', models.CharField(choices=[('open', 'Open'), ('done', 'Done'), ('refused', 'Refused'), ('undone', 'Undone')], default='open', max_length=8)),
                ('refusal_code', models.CharField(blank=True, max_length=32)),
                ('detail', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=shop.db.clock.now)),
                ('return_id', models.UUIDField(primary_key=True, serialize=False)),
                ('order_id', models.UUIDField(db_index=True)),
                ('refund', shop.values.money.MoneyField()),
                ('returned', models.PositiveBigIntegerField(help_text='Of the points that the order spent.')),
                ('revoked', models.PositiveBigIntegerField(default=0, help_text='Of those that it earned.')),
                ('after_earning', models.BooleanField(default=False)),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.RemoveConstraint(
            model_name='pointsentry',
            name='points_move_once_an_order',
        ),
        migrations.AddField(
            model_name='pointsentry',
            name='return_id',
            field=models.UUIDField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name='pointsentry',
            name='kind',
            field=models.CharField(choices=[('earned', 'Earned'), ('spent', 'Spent'), ('returned', 'Returned'), ('revoked', 'Revoked'), ('adjusted', 'Adjusted')], max_length=8),
        ),
        migrations.AddConstraint(
            model_name='pointsentry',
            constraint=models.UniqueConstraint(condition=models.Q(('return_id', None)), fields=('order_id', 'kind'), name='points_move_once_an_order'),
        ),
    ]
