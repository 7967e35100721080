import shop.db.clock
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('promotions', '0002_free_shipping'),
    ]

    operations = [
        # A default lives only in Python, yet SQLite would copy each table for it.
        migrations.SeparateDatabaseAndState(state_operations=[
            migrations.AlterField(
                model_name='inboxevent',
                name='received_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='pointsentry',
                name='at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='redemption',
                name='created_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='spending',
                name='created_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
        ]),
    ]
