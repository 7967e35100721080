import shop.db.clock
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('catalog', '0005_upload_plan'),
    ]

    operations = [
        # A default lives only in Python, yet SQLite would copy each table for it.
        migrations.SeparateDatabaseAndState(state_operations=[
            migrations.AlterField(
                model_name='upload',
                name='created_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
            migrations.AlterField(
                model_name='upload',
                name='seen_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
        ]),
    ]
