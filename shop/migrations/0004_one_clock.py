import shop.db.clock
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('shop', '0003_moved_tasks'),
    ]

    operations = [
        # A default lives only in Python, yet SQLite would copy each table for it.
        migrations.SeparateDatabaseAndState(state_operations=[
            migrations.AlterField(
                model_name='alert',
                name='raised_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='delivery',
                name='due_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='delivery',
                name='occurred_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='digest',
                name='due_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='webhookendpoint',
                name='created_at',
                field=models.DateTimeField(default=shop.db.clock.now, editable=False),
            ),
        ]),
        migrations.CreateModel(
            name='Tally',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('counter', models.CharField(db_index=True, max_length=80)),
                ('item', models.CharField(max_length=64)),
                ('expires_at', models.DateTimeField()),
            ],
            options={
                'default_permissions': (),
            },
        ),
    ]
