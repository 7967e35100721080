import catalog.models
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
import shop.values.ids
import shop.values.money
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='ShippingMethod',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('code', models.SlugField(max_length=64, unique=True)),
                ('name', models.CharField(max_length=100)),
                ('price', shop.values.money.MoneyField()),
                ('countries', models.JSONField(help_text='The countries that it serves.', validators=[catalog.models.validate_countries])),
                ('free_above', shop.values.money.MoneyField(blank=True, help_text='Free when the goods, after discounts, cost this or more.', null=True)),
                ('active', models.BooleanField(default=True)),
            ],
        ),
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.UUIDField(default=shop.values.ids.new_id, primary_key=True, serialize=False)),
                ('kind', models.CharField(max_length=20)),
                ('name', models.CharField(max_length=255)),
                ('options', models.JSONField(default=dict)),
                ('actor', models.TextField()),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('checking', 'Checking'), ('previewed', 'Previewed'), ('confirmed', 'Confirmed'), ('importing', 'Importing'), ('done', 'Done'), ('failed', 'Failed')], default='waiting', max_length=10)),
                ('percent', models.PositiveSmallIntegerField(default=0)),
                ('report', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('seen_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'verbose_name_plural': 'import and export',
                'default_permissions': (),
            },
        ),
        migrations.CreateModel(
            name='Product',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('sku', models.CharField(max_length=64, unique=True, validators=[django.core.validators.RegexValidator('\\A(?!\\.{1,2}\\Z)(?!\\s)[^/\\x00-\\x1f\\x7f\\ud800-\\udfff]{1,64}(?<!\\s)\\Z', 'A SKU has 1 to 64 characters, with no slash and no space at either end.')], verbose_name='SKU')),
                ('name', models.CharField(max_length=200)),
                ('price', shop.values.money.MoneyField()),
                ('currency', models.CharField(default=catalog.models.shop_currency, editable=False, max_length=3)),
                ('description', models.TextField(blank=True, max_length=10000)),
                ('image', models.ImageField(blank=True, upload_to='products/')),
                ('active', models.BooleanField(default=True, help_text='Whether it is on sale.')),
            ],
            options={
                'indexes': [models.Index(condition=models.Q(('active', True)), fields=['name', 'id'], name='products_on_sale')],
            },
        ),
        migrations.CreateModel(
            name='TaxRate',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('country', models.CharField(max_length=2, validators=[catalog.models.validate_country])),
                ('region', models.CharField(blank=True, help_text='Blank for the whole country.', max_length=100)),
                ('percent', models.DecimalField(decimal_places=4, max_digits=7, validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(100)])),
                ('included', models.BooleanField(default=False, help_text='Otherwise it is added at checkout.', verbose_name='included in prices')),
                ('on_shipping', models.BooleanField(default=True, verbose_name='also on shipping')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('country', 'region'), name='one_tax_rate_a_place'), models.CheckConstraint(condition=models.Q(('percent__range', (0, 100))), name='tax_is_a_percentage')],
            },
        ),
        migrations.CreateModel(
            name='UploadContent',
            fields=[
                ('upload', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='catalog.upload')),
                ('content', models.BinaryField()),
            ],
            options={
                'default_permissions': (),
            },
        ),
    ]
