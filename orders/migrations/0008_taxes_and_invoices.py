"""Orders keep their tax rates and billing details, and invoices can never be changed."""

import django.db.models.deletion
import shop.values.money
from django.db import migrations, models

from shop.db.schema import AddColumn

# An invoice can go only once its series has, which is to say when the whole shop is emptied.
ITS_SERIES_STANDS = "EXISTS (SELECT 1 FROM orders_series WHERE kind = OLD.kind)"
REFUSAL = "An invoice is never changed or deleted."
TRIGGERS = {
    "sqlite": [
        f"""CREATE TRIGGER invoices_never_change BEFORE UPDATE ON orders_invoice
        BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END""",
        f"""CREATE TRIGGER invoices_stay BEFORE DELETE ON orders_invoice WHEN {ITS_SERIES_STANDS}
        BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END""",
    ],
    "postgresql": [
        f"""CREATE OR REPLACE FUNCTION keep_invoice() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF TG_OP = 'UPDATE' OR {ITS_SERIES_STANDS} THEN
                RAISE integrity_constraint_violation USING MESSAGE = '{REFUSAL}';
            END IF;
            RETURN OLD;
        END $$""",
        """CREATE TRIGGER invoices_never_change BEFORE UPDATE OR DELETE ON orders_invoice
        FOR EACH ROW EXECUTE FUNCTION keep_invoice()""",
    ],
}


def guard_invoices(apps, schema_editor):
    for statement in TRIGGERS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):

    dependencies = [
        ('orders', '0007_labels'),
    ]

    operations = [
        migrations.CreateModel(
            name='Series',
            fields=[
                ('kind', models.CharField(max_length=11, primary_key=True, serialize=False)),
                ('last', models.PositiveBigIntegerField()),
            ],
            options={
                'default_permissions': (),
            },
        ),
        AddColumn(
            model_name='order',
            name='billing_address',
            field=models.JSONField(blank=True, null=True),
        ),
        AddColumn(
            model_name='order',
            name='frozen_taxes',
            field=models.JSONField(blank=True, null=True),
        ),
        AddColumn(
            model_name='order',
            name='tax_id',
            field=models.CharField(blank=True, max_length=40, verbose_name='tax number'),
        ),
        migrations.CreateModel(
            name='Seller',
            fields=[
                ('id', models.PositiveSmallIntegerField(default=1, editable=False, primary_key=True, serialize=False)),
                ('name', models.CharField(help_text='The legal name.', max_length=200)),
                ('address', models.JSONField()),
                ('tax_id', models.CharField(blank=True, max_length=40, verbose_name='tax number')),
                ('email', models.EmailField(blank=True, max_length=254, verbose_name='e-mail')),
            ],
            options={
                'verbose_name_plural': 'seller',
                'default_permissions': ('view', 'change'),
                'constraints': [models.CheckConstraint(condition=models.Q(('id', 1)), name='one_seller')],
            },
        ),
        migrations.CreateModel(
            name='Invoice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('invoice', 'Invoice'), ('credit_note', 'Credit note')], max_length=11)),
                ('counter', models.PositiveBigIntegerField()),
                ('number', models.CharField(max_length=32, unique=True)),
                ('issued_at', models.DateTimeField()),
                ('issued_on', models.DateField(help_text="In the shop's time zone of the time.")),
                ('cause', models.CharField(choices=[('sale', 'Sale'), ('return', 'Return'), ('cancellation', 'Cancellation'), ('outside_refund', 'Outside Refund')], max_length=14)),
                ('return_id', models.UUIDField(blank=True, null=True)),
                ('corrects', models.CharField(blank=True, help_text="Its invoice's number.", max_length=32)),
                ('parties', models.JSONField()),
                ('lines', models.JSONField()),
                ('frozen_taxes', models.JSONField()),
                ('currency', models.CharField(max_length=3)),
                ('tax_included', models.BooleanField()),
                ('total', shop.values.money.MoneyField()),
                ('order', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='invoices', to='orders.order', to_field='id')),
            ],
            options={
                'ordering': ['pk'],
                'default_permissions': ('view',),
                'constraints': [models.UniqueConstraint(fields=('kind', 'counter'), name='one_invoice_a_number'), models.UniqueConstraint(condition=models.Q(('return_id__isnull', False)), fields=('return_id',), name='credited_once')],
            },
        ),
        migrations.RunPython(guard_invoices, migrations.RunPython.noop),
    ]
