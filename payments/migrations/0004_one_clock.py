import shop.db.clock
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('payments', '0003_fill_the_books'),
    ]

    operations = [
        # A default lives only in Python, yet SQLite would copy each table for it.
        migrations.SeparateDatabaseAndState(state_operations=[
            migrations.AlterField(
                model_name='account',
                name='polled_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='dispute',
                name='created_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='gatewayevent',
                name='received_at',
                field=models.DateTimeField(db_index=True, default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='inboxevent',
                name='received_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='outboxevent',
                name='occurred_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='payment',
                name='created_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='refund',
                name='created_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
        ]),
    ]
