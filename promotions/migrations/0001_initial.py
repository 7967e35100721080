import django.core.validators
import django.utils.timezone
import shop.values.money
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='Account',
            fields=[
                ('customer', models.CharField(max_length=255, primary_key=True, serialize=False)),
                ('balance', models.PositiveBigIntegerField(default=0)),
            ],
            options={
                'verbose_name': 'loyalty account',
                'permissions': [('adjust_account', 'Can adjust loyalty points')],
                'default_permissions': ('view',),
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
            name='Spending',
            fields=[
                ('order_id', models.UUIDField(primary_key=True, serialize=False)),
                ('state', models.CharField(choices=[('open', 'Open'), ('done', 'Done'), ('refused', 'Refused'), ('undone', 'Undone')], default='open', max_length=8)),
                ('refusal_code', models.CharField(blank=True, max_length=32)),
                ('detail', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('customer', models.CharField(blank=True, max_length=255)),
                ('points', models.PositiveBigIntegerField(default=0)),
            ],
            options={
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Coupon',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.CharField(help_text='Case and surrounding spaces are ignored.', max_length=64, unique=True, validators=[django.core.validators.RegexValidator('\\A[^/\\x00-\\x1f]+\\Z', 'A code cannot hold a slash.')])),
                ('percent_off', models.DecimalField(blank=True, decimal_places=2, max_digits=5, null=True, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)])),
                ('amount_off', shop.values.money.MoneyField(blank=True, null=True)),
                ('minimum_order', shop.values.money.MoneyField(default=0, help_text='Before discounts, shipping and added tax.')),
                ('valid_from', models.DateTimeField(blank=True, null=True)),
                ('valid_until', models.DateTimeField(blank=True, null=True)),
                ('max_uses', models.PositiveIntegerField(blank=True, help_text='Blank for no limit.', null=True)),
                ('max_uses_per_customer', models.PositiveIntegerField(blank=True, help_text='A customer is known by their id and by their e-mail.', null=True)),
                ('active', models.BooleanField(default=True)),
                ('uses', models.PositiveIntegerField(default=0, editable=False)),
            ],
            options={
                'default_permissions': ('add', 'change', 'view'),
                'constraints': [models.CheckConstraint(condition=models.Q(models.Q(('amount_off__isnull', False), ('percent_off', None)), models.Q(('amount_off', None), ('percent_off__isnull', False)), _connector='OR'), name='a_coupon_is_a_percentage_or_an_amount', violation_error_message='Give either a percentage or an amount off.'), models.CheckConstraint(condition=models.Q(('max_uses', None), ('uses__lte', models.F('max_uses')), _connector='OR'), name='a_coupon_is_not_overused', violation_error_message='The limit cannot be below the uses so far.')],
            },
        ),
        migrations.CreateModel(
            name='PointsEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('customer', models.CharField(db_index=True, max_length=255)),
                ('kind', models.CharField(choices=[('earned', 'Earned'), ('spent', 'Spent'), ('returned', 'Returned'), ('adjusted', 'Adjusted')], max_length=8)),
                ('points', models.BigIntegerField()),
                ('order_id', models.UUIDField(blank=True, null=True)),
                ('reason', models.TextField(blank=True)),
                ('actor', models.TextField(blank=True)),
                ('key', models.TextField(blank=True, help_text="The actor's idempotency key.")),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'verbose_name_plural': 'points entries',
                'default_permissions': ('view',),
                'constraints': [models.UniqueConstraint(fields=('order_id', 'kind'), name='points_move_once_an_order'), models.UniqueConstraint(condition=models.Q(('key', ''), _negated=True), fields=('actor', 'key'), name='points_adjusted_once')],
            },
        ),
        migrations.CreateModel(
            name='Redemption',
            fields=[
                ('order_id', models.UUIDField(primary_key=True, serialize=False)),
                ('state', models.CharField(choices=[('open', 'Open'), ('done', 'Done'), ('refused', 'Refused'), ('undone', 'Undone')], default='open', max_length=8)),
                ('refusal_code', models.CharField(blank=True, max_length=32)),
                ('detail', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('code', models.CharField(blank=True, max_length=64)),
                ('customer', models.CharField(blank=True, max_length=255)),
                ('email', models.CharField(blank=True, max_length=254)),
            ],
            options={
                'default_permissions': ('view',),
                'indexes': [models.Index(fields=['code', 'customer'], name='redemptions_by_customer'), models.Index(fields=['code', 'email'], name='redemptions_by_email')],
            },
        ),
    ]
