import shop.db.clock
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('sandbox', '0002_disputes'),
    ]

    operations = [
        # A default lives only in Python, yet SQLite would copy each table for it.
        migrations.SeparateDatabaseAndState(state_operations=[
            migrations.AlterField(
                model_name='sandboxpayment',
                name='created_at',
                field=models.DateTimeField(default=shop.db.clock.now),
            ),
        ]),
    ]
